from runs.models.agent import SavedAgent, SavedSkill
from runs.models.alert import CapAlert
from runs.models.batch import Batch, BatchState
from runs.models.budget import Budget
from runs.models.caps import CapChange, Caps
from runs.models.channel import Channel, ChannelMessage
from runs.models.dataset import Dataset, DatasetOrigin, Item
from runs.models.job import Job, JobSource
from runs.models.pattern import Lesson, Pattern
from runs.models.people import Restriction, Role, Viewer
from runs.models.pricing import ModelAlias, ModelPrice
from runs.models.project import Blob, Project, Snapshot, StoredIndex
from runs.models.recipe import SavedRecipe
from runs.models.result import Result
from runs.models.review import Correction, Ordering
from runs.models.role import SwarmRole
from runs.models.run import Run, Status
from runs.models.savings import RecipeUse, Saving, TextVector
from runs.models.span import Span, SpanState, StoredPrompt
from runs.models.spend import Spend
from runs.models.worker import WorkerProcess

__all__ = [
    "Batch",
    "BatchState",
    "Blob",
    "Budget",
    "CapAlert",
    "CapChange",
    "Caps",
    "Channel",
    "ChannelMessage",
    "Correction",
    "Dataset",
    "DatasetOrigin",
    "Item",
    "Job",
    "JobSource",
    "Lesson",
    "ModelAlias",
    "ModelPrice",
    "Ordering",
    "Pattern",
    "Project",
    "RecipeUse",
    "Restriction",
    "Result",
    "Role",
    "Run",
    "SavedAgent",
    "SavedRecipe",
    "SavedSkill",
    "Saving",
    "Snapshot",
    "Span",
    "SpanState",
    "Spend",
    "Status",
    "StoredIndex",
    "StoredPrompt",
    "SwarmRole",
    "TextVector",
    "Viewer",
    "WorkerProcess",
]

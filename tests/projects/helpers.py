import zlib

from runs.agents.project_tools import project_tools, use_tool
from runs.models import Blob
from runs.sources.contents import open_snapshot

# Put together here, so that this repository holds nothing that looks like a secret.
KEY_LINES = [f"MIIEow{number:02}" + "AbCd0123" * 7 for number in range(12)]
PRIVATE_KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----\n"])
TOKEN = "ghp_" + "a1B2c3" * 6


def contents_of(project):
    return open_snapshot(project["snapshot"]["id"] if isinstance(project, dict) else project.snapshot_id)


def use(project, name, **arguments):
    tool = next(tool for tool in project_tools("") if tool.name == name)
    return use_tool(contents_of(project).snapshot.id, name, tool.arguments(**arguments))


def everything_stored():
    return b"\n".join(zlib.decompress(blob.data) for blob in Blob.objects.all()).decode(errors="replace")

from runs.strategies.channel import run, store, turn  # noqa: F401 (registers the programs)
from runs.strategies.channel.plan import ChannelSpec
from runs.strategies.channel.quote import quote
from runs.strategies.swarm import Swarm, register

register(
    Swarm(
        kind="channel",
        title="Channel",
        job="Watch a lead and its workers take on a question in a chat, and steer them.",
        spec=ChannelSpec,
        quote=quote,
        order=5,
        on_launch=store.open_channel,
        on_resume=store.resume_channel,
    )
)

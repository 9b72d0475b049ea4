from swarmweb.cli import app

app(prog_name="swarmweb")

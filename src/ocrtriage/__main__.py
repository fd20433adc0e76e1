from ocrtriage.cli.main import main

main(prog_name="ocrtriage")

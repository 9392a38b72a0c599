PANEL = "Technician"


def command() -> None:
    """List the sound outputs, and the lines that name a usable one in a rig file."""
    import yaml

    from earbench.core.errors import EarbenchError
    from earbench.lab.devices import list_outputs, load_sounddevice

    outputs = list_outputs(load_sounddevice(asio=True))
    if not outputs:
        raise EarbenchError("there is no sound output", remedy="Plug the sound card in.")
    for output in sorted(outputs, key=lambda output: output.objection is None):
        if output.objection:
            print(f"Not usable: {output}: {output.objection}.")
            continue
        device = {
            "name": output.name,
            "host_api": output.host_api,
            "outputs": {"left": 1, "right": 2},
        }
        lines = {"device": device, "sample_rate": f"{output.default_rate} Hz"}
        print(f"\nUsable: {output}, with {output.channels} channels. For the rig file:\n")
        text = yaml.safe_dump(
            lines, sort_keys=False, allow_unicode=True, default_flow_style=None, width=200
        )
        print(f"{text.rstrip()} # If your experiment names a rate, put that one.\n")

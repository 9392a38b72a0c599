from earbench.cli._options import Seed
from earbench.cli._output import not_converged, print_origin, print_paragraph, print_table

PANEL = "Anyone"


def command(seed: Seed = 1) -> None:
    """Hear a minute of the experiment, then see a simulated study fitted. Needs no set-up."""
    from earbench.lab.demo import try_listening
    from earbench.session.demo import short_protocol
    from earbench.simulation.demo import LISTENERS, listen_in_simulation, recover_study

    experiment = short_protocol()
    if not try_listening(experiment):
        wav = listen_in_simulation(experiment)
        print(f"A simulated listener took your place. Its trials, UNCALIBRATED, are in {wav}.")
    print(f"\nSimulating the paper's study with {LISTENERS} listeners, and fitting it.", flush=True)
    result, table = recover_study(seed)
    print_origin(result.origin)
    print_table("True → recovered: group means, and roved − fixed on the latent scale", table)
    print_paragraph(
        "These are the paper's priors. They centre d on 1, so they pull the small decay rate of "
        "the fixed condition up, and the contrast in d down."
    )
    print()
    for paragraph in result.summary():
        print_paragraph(paragraph)
    if not result.converged:
        raise not_converged()
    print("\nNext: `earbench init my-lab` makes a folder for your own experiments.")

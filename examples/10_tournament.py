"""Rate four versions of one bot against two others, store the run, and read it back."""

import tempfile

import fieldcraft as fc

versions = [fc.load_bot(f"dash {dash}=rusher").with_parameters({"dash": dash}) for dash in (0, 10, 20, 40)]

with tempfile.TemporaryDirectory() as folder:  # name a folder of your own to keep its report.html
    findings = fc.tournament(*versions, "guard", "wanderer", pairs=10, out=folder)
    print(findings)
    for rank in findings.ranking:
        low, high = rank.interval
        print(f"{rank.name:10} {rank.rating:+5.0f}  ({low:+.0f} to {high:+.0f})")

    # Any question that the stored matches can answer needs no more play.
    (standings,) = fc.report(folder).cases
    print(f"The team that fired most shots won {standings.leaders['shots'].score:.0%} of the time.")

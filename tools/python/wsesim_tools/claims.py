"""How far a result can be trusted, in words. Each function takes the figures of a run, or a row of a sweep."""
from __future__ import annotations

import json
from typing import Any, Mapping

import pandas as pd

Figures = Mapping[str, Any]

BASES = ("simulated", "repeated", "extrapolated", "assumed")
SIMULATED = "simulated"
ONLY_CHECKED = "only checked"


def figure(figures: Figures, key: str, default: Any = None) -> Any:
    """A run leaves a null figure out, and a table has NaN or empty text for it."""
    value = figures.get(key)
    return default if pd.isna(value) or value == "" else value


def percent(share: float) -> str:
    """It never rounds to all or nothing."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{100 * share:.3g}%"


def is_of_first_version(figures: Figures) -> bool:
    """Whether wsesim 0.1 simulated it, which kept no ledger, and counted only the last program of a job."""
    return figure(figures, "cycles") is not None and figure(figures, "cycles_by_basis.simulated") is None


def link_cycles(figures: Figures) -> float:
    if is_of_first_version(figures):
        return float(figures["cycles"] - figure(figures, "kernel_cycles", figures["cycles"]))
    return float(figure(figures, "host_link.share", 0) * figures["cycles"])


def basis(figures: Figures) -> str:
    """Where the cycles come from: "simulated", or such as "partly extrapolated and assumed"."""
    if figure(figures, "cycles") is None:
        return ONLY_CHECKED
    if is_of_first_version(figures):
        parts = {"extrapolated": figure(figures, "extrapolated"), "assumed": link_cycles(figures)}
    else:
        parts = {name: figure(figures, f"cycles_by_basis.{name}") for name in BASES[1:]}
    others = [name for name, present in parts.items() if present]
    return f"partly {' and '.join(others)}" if others else SIMULATED


def skips_pes(figures: Figures) -> bool:
    """Whether a model's layers ran only on the lines of PEs that decide their time, so that counts are too low."""
    if is_of_first_version(figures):
        return bool(figure(figures, "layer1.cycles") and figure(figures, "extrapolated")
                    and figure(figures, "verified") is None)
    return figure(figures, "share.idle") is None


def simulated(figures: Figures) -> list[str]:
    cycles = figures["cycles"]
    if basis(figures) == SIMULATED:
        return [f"All {cycles:,.0f} cycles were simulated."]
    if is_of_first_version(figures):
        return [f"The {cycles:,.0f} cycles are {basis(figures)} ({figures['cycles_origin']})."]
    ledger = json.loads(figures["ledger"])
    return [f"{part:,.0f} cycles ({percent(part / cycles)}) are {name}: "
            f"{'; '.join(charge['what'] for charge in ledger if charge['basis'] == name)}."
            for name in BASES if (part := figure(figures, f"cycles_by_basis.{name}"))]


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:].rstrip(".") + "."


def verified_part(figures: Figures) -> str:
    """Such as "the first 8 of 5,000 steps". It is empty if all of the job was verified, or none of it."""
    if not figure(figures, "verified", False):
        return ""
    checked, steps = figure(figures, "stencil.steps_verified", 0), figure(figures, "stencil.steps", 0)
    if is_of_first_version(figures) and checked < steps:
        return f"the first {checked:,.0f} of {steps:,.0f} steps"
    return str(figure(figures, "verification.covers", ""))


def verified(figures: Figures) -> str:
    if figure(figures, "verification.unchecked"):
        return "No: some outputs could not be checked."
    if not figure(figures, "verified", False):
        return "No: the outputs were not compared with a reference."
    part = verified_part(figures)
    return f"Only {part}: the outputs match the reference." if part else "The outputs match the reference."


def accuracy(figures: Figures) -> list[str]:
    sentences = [sentence(part) for part in figure(figures, "validation.statement", "the error is unknown").split(". ")]
    if is_of_first_version(figures) and link_cycles(figures):
        sentences.append("The host link's figures are the vendor's, and its error is unknown.")
    return sentences


def version_caveats(figures: Figures) -> list[str]:
    if not is_of_first_version(figures):
        return []
    return ["This was run by wsesim 0.1, whose check let an output that is NaN pass, and which stated an error also "
            "outside the measured range. Run it again before you quote it."]


def _absent(figures: Figures) -> str:
    return "Not recorded by version 0.1 of wsesim." if is_of_first_version(figures) else "This kernel states none."


def useful_work(figures: Figures) -> str:
    flops, share = figure(figures, "useful.flops"), figure(figures, "useful.share_of_peak", 0)
    if flops is None:
        return _absent(figures)
    return f"The workload needs {flops:,.0f} FLOP, which is {percent(share)} of the mesh's peak over these cycles."


def floor(figures: Figures) -> str:
    cycles = figure(figures, "floor.cycles")
    if cycles is None:
        return _absent(figures)
    words = f"No schedule on this machine can take fewer than {cycles:,.0f} cycles ({figures['floor.resource']})."
    return words + (f" This one takes {figures['cycles'] / cycles:,.2f} times that." if cycles else "")


def warnings(figures: Figures) -> list[str]:
    return list(dict.fromkeys(figure(figures, "warnings", "").splitlines()))

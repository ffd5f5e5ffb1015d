"""The shipped applications against NumPy programs that share nothing with wsesim."""
import json

import h5py
import numpy as np
import pytest


def run(wsesim, name, *more):
    done = wsesim("run", wsesim.root / f"configs/{name}.yaml", "--json", "-o", "run.h5",
                  "--set", "output.values=true", *more)
    figures = json.loads(done.stdout)
    assert figures["verified"] and not figures["extrapolated"] and not figures["warnings"]
    assert figures["stencil"]["steps_verified"] == figures["stencil"]["steps_run"]
    with h5py.File("run.h5") as file:
        return figures, {key: np.squeeze(value[...]) for key, value in file["values/output"].items()}


def at(field, axis, step, mode="constant"):
    """The field one cell further along an axis, or back."""
    padded = np.pad(field, [(1, 1) if each == axis else (0, 0) for each in range(field.ndim)], mode=mode)
    return np.take(padded, np.arange(field.shape[axis]) + 1 + step, axis=axis)


def assert_near(found, expected):
    assert np.abs(found - expected).max() <= 1e-4 * np.abs(expected).max()


def test_the_elastic_wave(wsesim):
    _, found = run(wsesim, "elastic")
    shape = (32, 32, 48)
    x, y, z = (np.exp(-0.05 * np.maximum(0, np.abs(np.arange(n) - (n - 1) / 2) - (n / 2 - 6.5))) for n in shape)
    sponge = x[:, None, None] * y[None, :, None] * z
    velocity, stress, traces = np.zeros((3, *shape)), np.zeros((3, 3, *shape)), []

    def ahead(field, axis):
        return at(field, axis, 1) - field

    def behind(field, axis):
        return field - at(field, axis, -1)

    for step in range(80):
        for i in range(3):
            force = sum((ahead if i == j else behind)(stress[i, j], j) for j in range(3))
            velocity[i] = sponge * (velocity[i] + 0.4 * force)
        swell = 0.2 * sum(behind(velocity[i], i) for i in range(3))
        for i, j in np.ndindex(3, 3):
            rate = (swell + 0.2 * behind(velocity[i], i) if i == j
                    else 0.1 * (ahead(velocity[i], j) + ahead(velocity[j], i)))
            stress[i, j] = sponge * (stress[i, j] + rate)
        square = (0.2 * (step - 14)) ** 2
        stress[range(3), range(3), 16, 16, 24] += (1 - 2 * square) * np.exp(-square)
        traces.append([*velocity[2, 16, 16, [20, 14, 8]], velocity[0, 8, 16, 24]])
    assert_near(found["receivers"], np.array(traces))
    assert_near(found["vy"], velocity[1])
    assert_near(found["sxz"], stress[0, 2])
    assert np.abs(traces).max(axis=0).min() > 1e-5


def test_conjugate_gradients_stop_at_the_same_step(wsesim):
    figures, found = run(wsesim, "poisson_cg")
    residual = np.ones((32, 32, 32))
    solution, direction, steps = 0 * residual, residual, 0
    while (residual**2).sum() >= 1e-8 * residual.size:
        image = 6 * direction - sum(at(direction, axis, step) for axis in range(3) for step in (-1, 1))
        before = (residual**2).sum()
        length = before / (direction * image).sum()
        solution, residual = solution + length * direction, residual - length * image
        direction = residual + (residual**2).sum() / before * direction
        steps += 1
    assert figures["stencil"]["steps_run"] == steps
    assert_near(found["u"], solution)
    assert found["rr"] == figures["stencil"]["scalars"]["rr"] == pytest.approx((residual**2).sum(), rel=0.01)


def test_shallow_water(wsesim):
    _, found = run(wsesim, "shallow_water")
    x, y = np.ogrid[:128, :64]
    depth = 1 + 0.2 * np.exp(-((x - 20) ** 2 + (y - 24) ** 2) / 50)
    volume, u, v = depth.sum(), 0 * depth, 0 * depth

    def carried(field, mode):
        return (u * (np.roll(field, -1, 0) - np.roll(field, 1, 0))
                + v * (at(field, 1, 1, mode) - at(field, 1, -1, mode))) / 2

    for _ in range(60):
        east, south = np.roll(depth, -1, 0), at(depth, 1, 1, "symmetric")
        u, v = (u - 0.1 * (9.81 * (east - depth) + carried(u, "symmetric")),
                (y < 63) * (v - 0.1 * (9.81 * (south - depth) + carried(v, "constant"))))
        flow_x, flow_y = u * np.where(u > 0, depth, east), v * np.where(v > 0, depth, south)
        depth = depth - 0.1 * (flow_x - np.roll(flow_x, 1, 0) + flow_y - at(flow_y, 1, -1))
    assert_near(found["h"], depth)
    assert np.abs(found["u"] - u).max() < 1e-3 * np.abs(u).max()
    assert found["volume"] == pytest.approx(volume, rel=1e-5)


def test_both_engines_agree_on_a_solver_and_a_gpu_is_modelled_for_the_steps_that_ran(wsesim):
    small = ["--set", "machine.mesh=[3, 2]", "--set", "kernel.grid=[6, 6, 6]", "--set", "gpu.card=h200",
             "--set", "kernel.scalars={first: 216, rr: 216}"]
    (fast, values), (systemc, again) = (run(wsesim, "poisson_cg", *small, "--set", f"run.engine={engine}")
                                        for engine in ("fast", "systemc"))
    assert fast["cycles"] == systemc["cycles"] and (values["u"] == again["u"]).all()
    more_room, _ = run(wsesim, "poisson_cg", *small, "--set", "kernel.steps=900")
    assert fast["gpu"]["source"] == "model" and fast["gpu"]["seconds"] == more_room["gpu"]["seconds"]

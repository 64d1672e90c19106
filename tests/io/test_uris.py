"""References are followed inside the model's folder, outside it with leave, and never fetched."""

import pytest

import jostle
from jostle._cli.main import app, main
from jostle._core.errors import FormatError
from tests.io.figures import stick, stick_vrma
from tests.io.files import png, unpack


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model").mkdir()
    return tmp_path / "model" / "a.gltf"


def test_outside_the_folder_needs_leave(gltf, model, tmp_path):
    outside = tmp_path / "a b.bin"
    outside.write_bytes(gltf.binary)
    for uri in ("../a b.bin", "%2E%2E/a%20b.bin", "..\\a b.bin", str(outside), outside.as_uri()):
        assert jostle.load(gltf.write(model, uri), allow_outside=True).meshes
        with pytest.raises(FormatError, match=r"/buffers/0: .*outside.*allow_outside=True"):
            jostle.load(model)


def test_so_does_a_link_that_leaves_it(gltf, model, tmp_path):
    (tmp_path / "a.bin").write_bytes(gltf.binary)
    try:
        model.with_suffix(".bin").symlink_to(tmp_path / "a.bin")
    except OSError:
        pytest.skip("this account cannot make links")
    assert jostle.load(gltf.write(model, "a.bin"), allow_outside=True).meshes
    with pytest.raises(FormatError, match="outside"):
        jostle.load(model)


def test_an_address_is_refused_even_with_leave(gltf, model, monkeypatch):
    def forbidden(*_, **__):
        pytest.fail("it reached for the network")

    monkeypatch.setattr("socket.socket", forbidden)
    monkeypatch.setattr("socket.getaddrinfo", forbidden)
    monkeypatch.setattr("pathlib.Path.resolve", forbidden)  # on Windows this contacts a share
    for start in ("https://", "//", "\\\\", "file://", "file:////", "%2F%2F"):
        with pytest.raises(FormatError, match="an address, which is never followed"):
            jostle.load(gltf.write(model, f"{start}host.invalid/a.bin"), allow_outside=True)


def test_leave_lasts_for_a_texture_that_is_first_read_on_saving(gltf, model, tmp_path):
    (tmp_path / "bumps.png").write_bytes(png())
    gltf.add("images", {"uri": "../bumps.png"})
    jostle.save(jostle.load(gltf.write(model), allow_outside=True), tmp_path / "with.glb")
    with pytest.warns(jostle.JostleWarning, match="outside"):
        jostle.save(jostle.load(model), tmp_path / "without.glb")
    assert png() in unpack(tmp_path / "with.glb")[1]
    assert png() not in unpack(tmp_path / "without.glb")[1]


def test_the_option_reaches_the_reader(model, tmp_path):
    (tmp_path / "a.bin").write_bytes(stick().binary)
    stick().write(model, "../a.bin")
    motion, output = stick_vrma().write(tmp_path / "a.vrma"), tmp_path / "out.glb"
    words = ["retarget", str(motion), str(model), "--method", "direct", "-o", str(output)]
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--allow-outside"])
    assert jostle.load(output).meshes
    with pytest.raises(SystemExit, match="2"):
        main(words)


def test_every_command_that_reads_models_has_the_option():
    def lacking(group):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from lacking(command)
            elif not any("--allow-outside" in option.opts for option in command.params):
                yield name

    of_studies = {"init", "words", "serve", "export", "forget", "anova", "analyse", "power"}
    others = {"body", "demo", "play", "simulate"}
    assert set(lacking(app)) == of_studies | others

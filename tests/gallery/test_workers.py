import logging
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pkgutil import resolve_name

import pytest
from distributed import Client

import vestigia
from rigs import dask_rig, toy
from vestigia import Gallery, VestigiaError
from vestigia.gallery.cluster import scheduler as cluster
from vestigia.gallery.enrolment import extraction
from vestigia.shoeprint.dense.method import Dense

REFERENCES = [toy.sample(n) for n in range(40)]
PROBES = [toy.sample(n, take=1) for n in range(40)]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with dask_rig.running(tmp_path_factory.mktemp("dask"), workers=2) as started:
        yield started


@pytest.fixture
def local(tmp_path):
    gallery = Gallery(tmp_path / "local", "toy")
    gallery.enroll(REFERENCES)
    return gallery


@contextmanager
def on_workers(rig, statement, undone):
    with Client(rig.address, set_as_default=False) as client:
        client.run(exec, statement, {})
        try:
            yield
        finally:
            client.run(exec, undone, {})


def found(gallery, **options):
    return [result.to_json() for result in gallery.search(PROBES, top=40, **options)]


def killing(process, stage, after=9):
    def progress(name, done, _total):
        if (name, done) == (stage, after):
            process.kill()

    return progress


def test_commands_print_what_local_ones_do(rig, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The workers are elsewhere, and must not be given relative paths
    for take, folder in enumerate(("references", "probes")):
        for n in range(20):
            toy.save(tmp_path / folder / f"s{n}" / "a.png", n, take)
        (tmp_path / folder / "s0" / "broken.png").write_bytes(b"no picture")
    toy.save(tmp_path / "probes" / "s1" / "enrolled.bmp", 1)
    (tmp_path / "absent.csv").write_text("path,subject,sample\nnowhere.png,s1,absent\n")

    def session(gallery, *shared):
        probes = "probes", "absent.csv"
        return [
            cli("enroll", gallery, "references", "--kind", "toy", "--json", *shared),
            cli("search", gallery, *probes, "--json", *shared),
            cli("evaluate", gallery, *probes, "--json", *shared),
            cli("rebuild", gallery, "--method", "plain", "--json", *shared),
            cli("search", gallery, *probes, "--json", *shared),
            cli("check", gallery, "--json"),
            sorted(path.name for path in (tmp_path / gallery).glob("*/*")),
        ]

    expected = session("local")
    assert [run.status for run in expected[:-1]] == [3, 3, 3, 0, 3, 0]
    for name in ("describe", "score"):  # So the work can only have been done elsewhere
        monkeypatch.setattr(toy.Plain, name, lambda *_: pytest.fail("done by the caller"))
    assert session("shared", "--scheduler", rig.address) == expected


def test_warm_workers_follow_the_gallery_and_its_refits(rig, tmp_path):
    here = Gallery(tmp_path / "here", "toy")
    shared = Gallery(tmp_path / "shared", "toy", scheduler=rig.address)
    for some in REFERENCES[:2], REFERENCES[2:12], REFERENCES[12:]:
        assert shared.enroll(some) == here.enroll(some)
        assert found(shared) == found(here)


@pytest.mark.parametrize("stage", ["Enrolling", "Searching"])
def test_a_worker_killed_midway_changes_nothing(rig, local, tmp_path, stage):
    shared = Gallery(tmp_path / "shared", "toy", scheduler=rig.address)
    doomed = rig.start_worker()
    shared.enroll(REFERENCES, progress=killing(doomed, stage))
    assert found(shared, progress=killing(doomed, stage)) == found(local)
    assert doomed.wait(5) != 0
    assert shared.check()


@pytest.mark.parametrize("method", ["dense", "scri"])
def test_shoe_searches_are_the_local_ones(rig, tmp_path, monkeypatch, method):
    monkeypatch.setattr(extraction, "SEGMENT_SAMPLES", 2)
    monkeypatch.setattr(Dense, "config", replace(Dense.config, shortlisted=3))
    drawn = resolve_name(vestigia.shoeprint.KIND.draw)(0)
    local = Gallery(tmp_path / "soles", "shoeprint", method)
    local.enroll(drawn.references[:6])
    setting = "from vestigia.shoeprint.dense import method as m; m.Dense.config = "
    with on_workers(rig, setting + "type(m.CONFIG)(shortlisted=3)", setting + "m.CONFIG"):
        ours, theirs = (
            gallery.search(drawn.probes[0], upright=True, top=3)
            for gallery in (local, Gallery(local.path, scheduler=rig.address))
        )
    assert len(ours[0].candidates) == 3
    assert theirs[0].to_json() == ours[0].to_json()


def test_another_revision_is_refused(rig, local):
    searcher = Gallery(local.path, scheduler=rig.address).searcher()
    local.remove("s3")
    sources = vestigia.samples.inputs.collect(PROBES)
    with pytest.raises(VestigiaError, match=r"worker tcp://127.*another revision"):
        list(searcher.score_each(sources, vestigia.method.SearchOptions()))


def test_a_damaged_original_stops_a_rebuild(rig, local):
    before = found(local)
    next(local.store.originals.folder.iterdir()).write_bytes(b"damaged")
    with pytest.raises(VestigiaError, match="is damaged"):
        Gallery(local.path, scheduler=rig.address).rebuild("plain")
    assert found(local) == before


def test_workers_that_cannot_see_the_gallery_are_named(rig, local):
    blind = "import pathlib; pathlib.Path.seeing = pathlib.Path.open; "
    blind += "pathlib.Path.open = lambda self, *a, **k: self.with_name('unmounted').seeing()"
    shared = Gallery(local.path, scheduler=rig.address)
    with on_workers(rig, blind, "import pathlib; pathlib.Path.open = pathlib.Path.seeing"):
        for job in lambda: found(shared), lambda: shared.enroll(PROBES), shared.rebuild:
            with pytest.raises(VestigiaError, match=r"worker tcp://127.* cannot see the gallery"):
                job()
    assert len(local.list()) == len(REFERENCES)


def test_another_version_is_refused(rig, local):
    shared, set_to = Gallery(local.path, scheduler=rig.address), "import vestigia as v; v.{} = {!r}"
    versions = (set_to.format("__version__", v) for v in ("0.0.1", vestigia.__version__))
    with on_workers(rig, *versions), pytest.raises(VestigiaError, match=r"runs Vestigia 0\.0\.1"):
        found(shared)
    versions = (f"from rigs import toy; toy.Plain.version = {n}" for n in (2, 1))
    with on_workers(rig, *versions), pytest.raises(VestigiaError, match="another version of"):
        Gallery(local.path.with_name("new"), "toy", "plain", scheduler=rig.address).enroll(PROBES)


def test_other_networks_are_refused(rig, local):
    shared = Gallery(local.path, scheduler=rig.address)
    networks = (
        f"from rigs import toy; toy.Plain.networks = lambda *_: {d}" for d in (("other",), ())
    )
    with on_workers(rig, *networks):
        for job in lambda: found(shared), lambda: shared.enroll(PROBES):
            with pytest.raises(VestigiaError, match=r"worker tcp://127.* other networks"):
                job()


def test_workers_filter_edit_and_remove_as_a_local_run_does(rig, local, tmp_path):
    shared = Gallery(shutil.copytree(local.path, tmp_path / "shared"), scheduler=rig.address)
    for gallery in local, shared:
        gallery.edit("s3", ppi=50, columns={"brand": "Nike"})
        assert gallery.remove(gallery.snapshot().fitted()[0].subject).refitted
    assert found(shared, where="brand!=nike") == found(local, where="brand!=nike") != found(local)


def test_a_cluster_that_is_empty_or_goes_away(tmp_path, local, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "FIRST_WORKER_TIMEOUT_S", 0)
    monkeypatch.setattr(cluster, "PATIENCE_S", 2)
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 1)
    with dask_rig.running(tmp_path) as own:
        shared = Gallery(local.path, scheduler=own.address)
        with pytest.raises(VestigiaError, match="has no workers"):
            found(shared)
        with pytest.raises(VestigiaError, match="has no workers"):
            found(shared, progress=killing(own.start_worker(), "Searching"))
        own.start_worker()
        monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [caplog.handler])
        with pytest.raises(VestigiaError, match="stopped answering"):
            found(shared, progress=killing(own.scheduler, "Searching"))
    assert "Traceback" not in caplog.text


def test_an_unreachable_scheduler_makes_no_gallery(tmp_path, cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.2)
    image = toy.save(tmp_path / "a.png", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*deaf.getsockname())
        run = cli("enroll", tmp_path / "g", image, "--kind", "toy", "--scheduler", address)
    assert run.status == 2
    assert f"cannot reach a scheduler at tcp://{address}" in run.err
    assert not (tmp_path / "g").exists()


def test_the_missing_extra_is_named(local, rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(VestigiaError, match=r"vestigia\[cluster\]"):
        found(Gallery(local.path, scheduler=rig.address))


def test_addresses():
    assert cluster.full_address("head:8786") == "tls://head:8786"
    assert cluster.full_address("tcp://head:8786") == "tcp://head:8786"
    assert cluster.full_address("[::1]:8786") == "tcp://[::1]:8786"
    for wrong in "", "8786", ":8786", "head", "head:port", "inproc://head:1", "[:1":
        with pytest.raises(VestigiaError, match="not a scheduler's address"):
            cluster.full_address(wrong)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_admits_only_holders_of_the_certificate(tmp_path, local, monkeypatch):
    import dask

    def certificate(name):
        key, cert = (str(tmp_path / f"{name}.{suffix}") for suffix in ("key", "pem"))
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj"
        words = [*request.split(), f"/CN={name}", "-keyout", key, "-out", cert]
        subprocess.run(words, check=True, capture_output=True)
        return key, cert

    def holding(key, cert):
        tls = {"ca-file": ours[1], "client.key": key, "client.cert": cert}
        return dask.config.set({f"distributed.comm.tls.{name}": v for name, v in tls.items()})

    ours = certificate("ours")
    flags = "--tls-ca-file", ours[1], "--tls-key", ours[0], "--tls-cert", ours[1]
    with dask_rig.running(tmp_path, scheduler_arguments=flags) as own:
        own.start_worker(*flags)
        assert own.address.startswith("tls://")
        shared = Gallery(local.path, scheduler=own.address)
        with holding(*ours):
            assert found(shared) == found(local)
        monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_S", 0.3)
        with pytest.raises(VestigiaError, match="needs TLS certificates"):
            found(shared)
        with holding("absent", "absent"), pytest.raises(VestigiaError, match="cannot use the TLS"):
            found(shared)
        with holding(*certificate("other")), pytest.raises(VestigiaError, match="cannot reach"):
            found(shared)

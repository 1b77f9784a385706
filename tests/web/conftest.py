import pytest

from rigs import driver, toy
from vestigia import Gallery


@pytest.fixture
def gallery(tmp_path):
    opened = Gallery(tmp_path / "shelf" / "known", "toy")
    opened.enroll([toy.sample(n) for n in range(5)])
    return opened


@pytest.fixture
def server(gallery):
    with driver.serving([gallery.path], gallery.path.parent) as running:
        yield running


@pytest.fixture
def api(server):
    with driver.Api.of(server) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    if not driver.CHROMIUM:
        pytest.skip("needs chromium on PATH; .ci/run installs it")
    with driver.chromium() as launched:
        yield launched


@pytest.fixture
def examiner(browser, server):
    user = driver.Examiner(browser, server.address)
    yield user
    user.page.context.close()

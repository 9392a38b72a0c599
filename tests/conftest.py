import os
import signal

from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A background job ignores Ctrl+C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--kills", type=int, default=8, help="How often the crash test kills a session."
    )


def pytest_runtest_setup(item):
    # The booth's tests run in real time, on a worker that starts with them. The others give way.
    if not item.get_closest_marker("xdist_group") and hasattr(os, "nice"):
        os.nice(19)

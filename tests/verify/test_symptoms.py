import pytest

from mycelium.adapters.verify.symptoms import NO_MEMORY, NO_NETWORK, NO_WRITING, reported

REAL = [
    (NO_NETWORK, "E       ConnectionRefusedError: [Errno 111] Connection refused"),
    (NO_NETWORK, "socket.gaierror: [Errno -3] Temporary failure in name resolution"),
    (NO_NETWORK, 'E   OperationalError: connection to server at "db", port 5432 failed: Connection refused'),
    (NO_NETWORK, '    a_test.go:9: Get "http://db": dial tcp 127.0.0.1:80: connect: connection refused'),
    (NO_NETWORK, "    Error: connect ECONNREFUSED 127.0.0.1:5432"),
    (NO_NETWORK, "  code: 'ECONNREFUSED'"),
    (NO_NETWORK, "Caused by: java.net.UnknownHostException: example.com"),
    (NO_NETWORK, 'on an `Err` value: Os { code: 111, kind: ConnectionRefused, message: "Connection refused" }'),
    (NO_NETWORK, "curl: (6) Could not resolve host: example.com"),
    (NO_MEMORY, "MemoryError"),
    (NO_MEMORY, "E       MemoryError"),
    (NO_MEMORY, "fatal error: runtime: out of memory"),
    (NO_MEMORY, "  what():  std::bad_alloc"),
    (NO_WRITING, "touch: cannot touch '/x': Read-only file system"),
    (NO_WRITING, "OSError: [Errno 30] Read-only file system: '/x'"),
]
ECHOED = [
    '>       assert retry("connection refused")',
    "E        +  where False = retry('[Errno 111] Connection refused')",
    "E       AssertionError: [Errno 111] Connection refused",
    "E         - error: Connection refused",
    "E       ConnectionError: connection refused",
    "FAILED test_a.py::test_retry[connection refused] - assert False",
    '        error = OSError("[Errno 30] Read-only file system")',
    "        retry()  # On error: Connection refused",
    "    except MemoryError:",
    "        MemoryError: if it is out of memory.",
    "E       Failed: DID NOT RAISE <class 'MemoryError'>",
    "      12 |   retry(/connect ECONNREFUSED/);",
    '    Received: "connect ECONNREFUSED"',
    "    a_test.go:9: got nil, want connect: connection refused",
]


@pytest.mark.parametrize(("symptom", "line"), REAL)
def test_a_real_error_is_found_among_echoes(symptom, line):
    assert reported(symptom, "\n".join([*ECHOED, line])) in line


@pytest.mark.parametrize("line", ECHOED)
def test_source_and_assertions_are_no_symptom(line):
    assert [reported(symptom, line) for symptom in (NO_MEMORY, NO_NETWORK, NO_WRITING)] == [None] * 3

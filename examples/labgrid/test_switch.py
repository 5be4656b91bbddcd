"""Acceptance tests for a switch on a stand. Nothing here knows that it is emulated."""

import pytest

BOOT_SECONDS = 90


def run(console, line):
    """Types a command, and returns what it printed."""
    console.sendline(line)
    _, printed, _, _ = console.expect(r"\n[^\n]*# ")
    return printed.decode()


@pytest.fixture(scope="module")
def console(target):
    """The console of a switch that has just been power-cycled, logged in."""
    console = target.get_driver("ConsoleProtocol")
    power = target.get_driver("PowerProtocol")
    power.on()
    power.cycle()
    assert power.get()
    console.expect("boot loader", timeout=BOOT_SECONDS)
    console.expect("Self-test (passed|found)", timeout=BOOT_SECONDS)
    console.expect("login: ", timeout=BOOT_SECONDS)
    console.sendline("enable")
    console.expect("Password: ")
    console.sendline("voltaire")
    console.expect("# ")
    return console


@pytest.fixture
def cord(env):
    """The outlet of the second PSU, which is on again after the test."""
    outlet = env.get_target("psu2").get_driver("PowerProtocol")
    yield outlet
    outlet.on()


def test_boots_without_alarms(console):
    assert "No alarms" in run(console, "alarms show")


def test_a_pulled_cord_raises_an_alarm(console, cord):
    for line in ("config", "syslog", "console-alarms set enable", "exit", "exit"):
        assert "Error" not in run(console, line)
    cord.off()
    assert not cord.get()
    console.expect("ALARM warning sw1/psu2: no AC input")
    assert "power is not redundant" in run(console, "alarms show")
    cord.on()
    console.expect("sw1/psu2: cleared: no AC input")

"""Drives the switch with netmiko's IOS driver. Arguments: device type, host, port."""
import sys

from netmiko import ConnectHandler

kind, host, port = sys.argv[1:]
switch = ConnectHandler(
    device_type=kind, host=host, port=int(port), username="admin", password="123456", secret="voltaire",
    timeout=60, auth_timeout=60, banner_timeout=60,
)
print(switch.send_command("version show"))
switch.enable()
switch.send_config_set(["security", "idle-timeout set 77"], config_mode_command="config")
print(switch.send_command("event-log show kind config"))
switch.disconnect()

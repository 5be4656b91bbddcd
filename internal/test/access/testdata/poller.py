"""Polls the ports of one LID with madstat, and prints their physical states. Arguments: host, port, LID."""
import re
import sys

import paramiko

host, port, lid = sys.argv[1:]
client = paramiko.SSHClient()
client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
client.connect(host, int(port), "admin", "123456", look_for_keys=False, allow_agent=False)
shell = client.invoke_shell(width=150, height=75)
shell.settimeout(60)


def reply(until):
    # Pollers in the field sleep instead, which a loaded machine would defeat.
    text = ""
    while not text.endswith(until):
        more = shell.recv(65536).decode()
        if not more:
            sys.exit("closed after " + text)
        text += more
    return text


for line in ("enable", "voltaire", "utilities"):
    shell.send(line + "\n")
reply("(utilities)# ")
for number in range(1, 100):
    shell.send(f"madstat P {lid} {number}\n")
    lines = reply("# ").splitlines()[1:-1]
    if "." * 10 not in lines[0]:
        break
    fields = dict(re.split(r":\.\.+", line) for line in lines)
    print(number, fields["physstate"])
client.close()

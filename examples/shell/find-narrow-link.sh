#!/bin/sh
# Breaks a cable in a lab of its own, and checks that iblinkinfo shows it.
set -eu
ISRSIM_DIR=$(mktemp -d)
export ISRSIM_DIR
trap 'isrsim down >/dev/null; rm -rf "$ISRSIM_DIR"' EXIT

isrsim up isr9096 --detach --clock manual >/dev/null
isrsim fault add dead-lanes h7/1
isrsim wait
isrsim exec -- iblinkinfo | grep ' 1X .*"h7 '

isrsim replace h7/1
isrsim wait
if isrsim exec -- iblinkinfo | grep ' 1X '; then
	exit 1
fi
echo "the new cable runs at full width"

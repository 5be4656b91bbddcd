package cli

import "testing"

func TestModesLeadToTheSubnetManager(t *testing.T) {
	o := newOperator(t, "isr9288")
	o.shows("ISR 9288 version: 3.4.5", "ver sh")
	o.refused("first type config, then sm", "sm-info mode set disable")
	if out, err := o.try("admin", "enable", "voltaire", "conf", "sm", "sm-i m s dis", "end", "end"); err != nil {
		t.Fatal(out)
	}
	o.shows("state = not running", "sm-info show")
}

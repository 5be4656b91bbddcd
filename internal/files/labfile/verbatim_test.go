package labfile

import (
	"strings"
	"testing"
)

func TestANoBreakSpaceInAValueIsKeptAndSaved(t *testing.T) {
	const want = "rack\u00a07"
	room := start(t, "format: 1\nbase: isr9024\nhosts:\n  h1: {description: \""+want+"\"}\n")
	again := start(t, string(must(Capture(room.Lab).YAML())))
	if first, second := room.Hosts()[0].Chip().Description(), again.Hosts()[0].Chip().Description(); first != want || second != want {
		t.Errorf("read as %+q, and after saving as %+q", first, second)
	}
	pasted := start(t, strings.ReplaceAll("format: 1\nbase: isr9024\nhosts:\n  h1: {description: rack 7}\n", " ", "\u00a0"))
	if got := pasted.Hosts()[0].Chip().Description(); got != "rack 7" {
		t.Errorf("from a web page: %+q", got)
	}
}

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	allowed := []test{{"sma", "TestListed"}}
	for _, c := range []struct {
		folder, name, end string
		refused, shown    bool
	}{
		{"sma", "TestOther", "pass", false, false},
		{"sma", "TestOther", "fail", false, true},
		{"sma", "TestOther", "pause", false, true},
		{"sma", "TestOther", "skip", true, true},
		{"sma", "TestListed", "skip", false, false},
		{"sma", "TestListed/case", "skip", false, false},
		{"sma", "TestListedToo", "skip", true, true},
		{"cli", "TestListed", "skip", true, true},
		{"cli", "", "pass", true, true}, // no test ran
	} {
		events := fmt.Sprintf(`{"Action":"output","Package":%q,"Test":%q,"Output":"why"} {"Action":%q,"Package":%[1]q,"Test":%[2]q}`,
			module+c.folder, c.name, c.end)
		var out strings.Builder
		err := judge(strings.NewReader(events), allowed, &out)
		if (err != nil) != c.refused || (out.String() == "why") != c.shown {
			t.Errorf("%+v: %v, and printed %q", c, err, &out)
		}
	}
}

func TestEachListedSkipHasAReason(t *testing.T) {
	list, err := os.ReadFile("../../" + listFile)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := parseList(string(list)); err != nil {
		t.Error(err)
	}
	if _, err := parseList("# a comment\nsma TestOne\n"); err == nil || !strings.Contains(err.Error(), ":2:") {
		t.Errorf("without a reason: %v", err)
	}
}

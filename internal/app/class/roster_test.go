package class

import (
	"slices"
	"strings"
	"testing"
)

func TestRostersAsPeopleWriteThem(t *testing.T) {
	two := []string{"Ada Quill", "Bo Réed"}
	for source, want := range map[string][]string{
		"Ada Quill\nBo Réed\n":                                           two,
		"\n  Ada   Quill \n\n# away today\nBo Re\u0301ed":                two,
		"Ada\n\nBo\n\nCy\n":                                              {"Ada", "Bo", "Cy"},
		"Ada\n# Al is away\nBo\nCy\n":                                    {"Ada", "Bo", "Cy"},
		"Name\nAda Quill\nBo Réed\n":                                     two,
		"name,email\nAda Quill,a@example.org\nBo Réed,\n,\n":             two,
		"Monday;;\n;;\nID;Full Name;Team\n1;Ada Quill;a,b\n2;Bo Réed;\n": two,
		"sep=;\nSeat;Name\n1;Ada Quill\n2;Bo Réed\n":                     two,
		"Last name\tFirst name\nQuill\tAda\nRéed\tBo\n":                  two,
		"\"Ada Quill\",a@example.org\n\"Bo Réed\",b@example.org\n":       two,
		"Ada Quill;;\nBo Réed;;\n":                                       two,
		"Quill, Ada\nRéed, Bo\n":                                         {"Quill, Ada", "Réed, Bo"},
		"name\n\"Quill, Ada\"\nRéed, Bo\n":                               {"Quill, Ada", "Réed, Bo"},
		"=SUM(1,2)\n<b>Bo</b>\n007\n":                                    {"=SUM(1,2)", "<b>Bo</b>", "007"},
	} {
		if got, err := parseRoster(source); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %q, %v", source, got, err)
		}
	}
}

func TestARosterThatCouldBeMisreadIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"":                                       "no names",
		"name\n":                                 "no names",
		"Ada\nada\n":                             `line 2: "ada" is there twice`,
		"Ada,Quill\nBo,Reed\n":                   `line 1: it is not clear which column`,
		"name,team\nQuill, Ada,red\n":            "line 2: it has more cells than the heading",
		"name,team\n,red\n":                      "line 2: it has no name",
		"Monday class\n\nAda\nBo\n":              "line 1 stands apart like a title",
		"name,fee\nAda,5\nBo,5\nTotal,10\n":      `line 4: "Total" looks like a row of totals`,
		"R\xe9ed\n":                              "not UTF-8",
		"\"Ada\nBo\nCy\n":                        "line 1: a quote is left open",
		strings.Join(Numbered(MaxSeats+1), "\n"): "at most 500 seats",
	} {
		if got, err := parseRoster(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %.80q, %v", source, got, err)
		}
	}
}

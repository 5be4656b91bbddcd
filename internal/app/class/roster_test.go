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
		"Student;Full name\n4711;Ada Quill\n4712;Bo Réed\n":              two,
		"Student;Full name\ns1;Ada Quill\ns2;Bo Réed\n":                  two,
		"Seat;Trainee\n1;Ada Quill\n2;Bo Réed\n":                         two,
		"Seat;Trainee\nA1;Ada Quill\nA2;Bo Réed\n":                       two,
		"Vorname;Name\nAda;Quill\nBo;Réed\n":                             two,
		"Nom;Prénom;Courriel\nQuill;Ada;\nRéed;Bo;b@example.org\n":       two,
		"Nom\nAda Quill\nBo Réed\n":                                      two,
		"Name,Last name\nAda Quill,Quill\nBo Réed,Réed\n":                two,
		"First name,Name\nAda,Ada Quill\nBo,Bo Réed\n":                   two,
		"Name;Team\nAda;Red\nBo;Blue\n":                                  {"Ada", "Bo"},
		"Quill, Ada\nRéed, Bo\n":                                         {"Quill, Ada", "Réed, Bo"},
		"name\n\"Quill, Ada\"\nRéed, Bo\n":                               {"Quill, Ada", "Réed, Bo"},
		"=SUM(1,2)\n<b>Bo</b>\n007\n":                                    {"=SUM(1,2)", "<b>Bo</b>", "007"},
	} {
		if got, err := parseRoster(source, nil); err != nil || !slices.Equal(got, want) {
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
		"Student;Trainee\nAda;Bo\nCy;Di\n":       `line 1: the names could be under "Student" or "Trainee"`,
		"Keresztnév;Name\nAda;Quill\nBo;Reed\n":  `the names could be under "Name" or "Keresztnév"`,
		"Ada,Teacher\nBo,Student\nCy,Student\n":  "line 1: it is not clear which column",
		"Ada,Student\nBo,Student\nCy,Teacher\n":  "line 1: it is not clear which column",
		"Course: IB 101\nAda Quill\nBo Reed\n":   `line 1: "Course: IB 101" could be a heading or a name`,
		"Seat;Wer\n1;Ada Quill\n2;Bo Reed\n":     "line 1: it is not clear which column",
		"Uczestnik\nAda Quill\nBo Reed\n":        `line 1: "Uczestnik" could be a heading or a name`,
		"R\xe9ed\n":                              "not UTF-8",
		"\"Ada\nBo\nCy\n":                        "line 1: a quote is left open",
		strings.Join(Numbered(MaxSeats+1), "\n"): "at most 500 seats",
	} {
		if got, err := parseRoster(source, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %.80q, %v", source, got, err)
		}
	}
}

func TestTheUserCanNameTheColumns(t *testing.T) {
	for _, c := range []struct{ source, asked, want string }{
		{"Monday\nKeresztnév;Name\nAda;Quill\nBo;Reed\n", "keresztnev,Name", "Ada Quill|Bo Reed"},
		{"Uczestnik\nAda Quill\nBo Reed\n", "Uczestnik", "Ada Quill|Bo Reed"},
		{"Cy\nAda Quill\nBo Reed\n", "1", "Cy|Ada Quill|Bo Reed"},
		{"Quill,Ada,red\nReed,Bo,red\n", "2,1", "Ada Quill|Bo Reed"},
		{"Name\nAda\n", "Nom", `no row has the headings ["Nom"]`},
		{"Ada,red\n", "3", "line 1: it has no name"},
	} {
		names, err := parseRoster(c.source, strings.Split(c.asked, ","))
		got := strings.Join(names, "|")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q with %s: %s", c.source, c.asked, got)
		}
	}
}

func TestOnlyACorrectedNameKeepsItsSeat(t *testing.T) {
	for _, c := range []struct {
		before, after string
		// seats has the seat of each name after.
		seats []int
	}{
		{"Ada Qiull|Bo Reed", "Bo Réed|Ada Quill", []int{2, 1}},
		{"Quill|Reed, Bo", "Ada Quill|Bo Reed", []int{1, 2}},
		{"ada|Bo", "Ada|Al", []int{1, 3}},
		{"Ada Quill|Bo Reed", "Ada Reed|Cy Quill", []int{3, 4}},
		{"trainee1|trainee2", "trainee1|trainee3", []int{1, 3}},
		{"Quill", "Ada Quill|Bo Quill", []int{2, 3}},
		{"Ada Quill", "Ada Quill|Ida Quill", []int{1, 2}},
	} {
		var plan Plan
		plan.enrol(strings.Split(c.before, "|"))
		plan.enrol(strings.Split(c.after, "|"))
		for index, name := range strings.Split(c.after, "|") {
			if place := plan.Places[plan.placeOf(name)]; place.Number != c.seats[index] || place.Left || place.Name != name {
				t.Errorf("%s, then %s: %+v", c.before, c.after, place)
			}
		}
	}
}

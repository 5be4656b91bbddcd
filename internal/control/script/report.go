package script

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/isrsim/isrsim/internal/lab/hostport"
)

// Verdict is how a step went.
type Verdict string

// The verdicts. Steps after a failed one are skipped, since they build on it.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"
	Skipped Verdict = "skipped"
)

// Result is the outcome of one step.
type Result struct {
	Step    string  `json:"step"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitempty"`
	Output  string  `json:"output,omitempty"`
	Seconds float64 `json:"seconds"`
	// MADs is what the host of a program sent while that ran.
	MADs *hostport.Tally `json:"mads,omitempty"`
}

// Report is the outcome of a script.
type Report struct {
	Name   string   `json:"name"`
	Passed bool     `json:"passed"`
	Steps  []Result `json:"steps"`
}

// Count returns how many steps got a verdict.
func (r Report) Count(verdict Verdict) (count int) {
	for _, step := range r.Steps {
		if step.Verdict == verdict {
			count++
		}
	}
	return count
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	// Text is all that GitLab shows of a failure.
	Text string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML: one suite, with a case for each step.
func (r Report) JUnit() ([]byte, error) {
	cases := slices.Clone(r.Steps)
	for index := range cases {
		cases[index].Step = fmt.Sprintf("%d. %s", index+1, cases[index].Step)
	}
	return JUnit(r.Name, cases)
}

// JUnit returns one suite of cases as JUnit XML.
func JUnit(name string, cases []Result) ([]byte, error) {
	r := Report{Name: name, Steps: cases}
	suite := junitSuite{Name: r.Name, Tests: len(r.Steps), Failures: r.Count(Failed), Skipped: r.Count(Skipped)}
	var seconds float64
	for _, step := range r.Steps {
		entry := junitCase{Name: step.Step, Class: r.Name, Time: fmt.Sprintf("%.3f", step.Seconds), Output: step.Output}
		switch step.Verdict {
		case Failed:
			entry.Failure = &junitNote{step.Reason, step.Reason + "\n" + step.Output}
		case Skipped:
			entry.Skipped = &junitNote{Message: cmp.Or(step.Reason, "an earlier step failed")}
		}
		suite.Cases, seconds = append(suite.Cases, entry), seconds+step.Seconds
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, document), err
}

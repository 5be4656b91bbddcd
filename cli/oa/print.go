package oa

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var either = cli.Either[string]

func onOff(on bool) string     { return either(on, "On", "Off") }
func enabled(on bool) string   { return either(on, "Enabled", "Disabled") }
func watts(w float64) string   { return fmt.Sprintf("%.0f", w) }
func orNotSet(s string) string { return cmp.Or(s, "Not Set") }

func dotted(address netip.Addr) string { return cmp.Or(address, netip.IPv4Unspecified()).String() }

// field prints an indented line of the form "Label: value".
func field(c *cli.Call, label, value string) { c.Indentf(1, "%s: %s", label, value) }

// column is one of a table whose widths are fixed, since HP's clients cut lines by position.
type column struct {
	title string
	width int
}

// table prints the heading, and returns what prints a row. A number in the first column stands at its right.
func table(c *cli.Call, columns ...column) (row func(cells ...string)) {
	var titles, rules []string
	for _, col := range columns {
		titles, rules = append(titles, fmt.Sprintf("%-*s", col.width, col.title)), append(rules, strings.Repeat("-", col.width))
	}
	c.Linef("%s", strings.TrimRight(strings.Join(titles, " "), " "))
	c.Linef("%s", strings.Join(rules, " "))
	return func(cells ...string) {
		var line strings.Builder
		for index, cell := range cells {
			format := either(index == 0 && strings.Trim(cell, "0123456789") == "", "%*.*s ", "%-*.*s ")
			fmt.Fprintf(&line, format, columns[index].width, columns[index].width, cell)
		}
		c.Linef("%s", line.String())
	}
}

// check is one line of a part's diagnostic status.
type check struct {
	name   string
	failed bool
}

// printDiagnostics lists the usual checks of a part. Those of heat, which real transcripts of sound parts lack, appear when they fail.
func printDiagnostics(c *cli.Call, d chassis.Diagnostics, usual ...check) {
	c.Indentf(1, "Diagnostic Status:")
	for _, one := range usual {
		c.Indentf(2, "%-40s %s", one.name, either(one.failed, "Failed", "OK"))
	}
	for _, one := range []check{{"Thermal Warning", d.ThermalWarning}, {"Thermal Danger", d.ThermalDanger}} {
		if one.failed {
			c.Indentf(2, "%-40s Failed", one.name)
		}
	}
}

var temperatureColumns = []column{{"Temp Status", 11}, {"Temp", 9}, {"Caution", 7}, {"Critical", 8}}

func temperatureCells(t chassis.Temperature) []string {
	if t.Health == chassis.HealthUnknown {
		return []string{"N/A", "---", "---", "---"}
	}
	status := map[chassis.Health]string{chassis.HealthOK: "OK", chassis.HealthDegraded: "Caution", chassis.HealthFailed: "Critical"}[t.Health]
	return []string{status, fmt.Sprintf("%3.0fC/%3.0fF", t.Celsius, t.Celsius*9/5+32), fmt.Sprintf("%3.0fC", t.Caution), fmt.Sprintf("%3.0fC", t.Critical)}
}

// keyOf returns the key that has a word for its value.
func keyOf[K comparable](words map[K]string, word string) (key K) {
	for candidate, known := range words {
		if known == word {
			key = candidate
		}
	}
	return key
}

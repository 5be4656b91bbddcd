package web

import (
	"slices"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/chassis/bays"
)

// HealthPage is where Health is read. SOAP shows the same.
const HealthPage = "/xmldata?item=All"

// Health returns a row for each element of that page that tells how something is doing: its path, and its text. Call it on the model's goroutine.
func Health(c *chassis.Chassis) (rows []string) {
	var walk func(e element, path string)
	walk = func(e element, path string) {
		name := e.XMLName.Local
		if slices.Contains([]string{"STATUS", "REDUNDANCY", "ROLE", "POWERSTATE", "ACINPUT", "THERMAL"}, name) {
			rows = append(rows, path+name+"  "+e.Text)
		}
		// A part begins with its bay, and a port or a mezzanine card with its number.
		if len(e.Children) > 0 && e.Children[0].XMLName.Local == "BAY" && e.Children[0].Attributes == nil {
			name += "[" + e.Children[0].Children[0].Text + "]"
		} else if len(e.Children) > 0 && e.Children[0].XMLName.Local == "NUMBER" {
			name += "[" + e.Children[0].Text + "]"
		}
		for _, child := range e.Children {
			walk(child, path+name+"/")
		}
	}
	walk(visit{c, bays.NoAddress}.xmlData(true), "")
	return rows
}

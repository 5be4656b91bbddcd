package web

import (
	"encoding/xml"
	"math"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/cli"
)

// element is a part of a reply. Clients look for fixed prefixes, which encoding/xml
// cannot choose, so a prefix is a part of the name.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element
}

func group(name string, children ...element) element {
	return element{XMLName: xml.Name{Local: name}, Children: children}
}

func text(name, value string) element { return element{XMLName: xml.Name{Local: name}, Text: value} }

func flag(name string, value bool) element { return text(name, strconv.FormatBool(value)) }

// number rounds to a whole one.
func number[N int | int64 | float64](name string, value N) element {
	return text(name, strconv.FormatInt(int64(math.Round(float64(value))), 10))
}

func (e element) with(attribute, value string) element {
	e.Attributes = append(e.Attributes, xml.Attr{Name: xml.Name{Local: attribute}, Value: value})
	return e
}

func (e element) and(children ...element) element {
	e.Children = append(e.Children, children...)
	return e
}

// prefixed returns a copy in which each name without a prefix has the one given.
func (e element) prefixed(prefix string) element {
	if !strings.Contains(e.XMLName.Local, ":") {
		e.XMLName.Local = prefix + e.XMLName.Local
	}
	e.Children = cli.Each(e.Children, func(child element) element { return child.prefixed(prefix) })
	return e
}

// encode puts each element on a line. OpenHPI passes over an item of a list that does not begin with white space.
func (e element) encode() []byte {
	data, _ := xml.MarshalIndent(e, "", " ") // strings cannot fail
	return append(data, '\n')
}

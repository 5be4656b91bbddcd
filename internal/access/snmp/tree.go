package snmp

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"github.com/isrsim/isrsim/internal/base/text"
)

// OID is the name of an object.
type OID []uint32

func parseOID(dotted string) (parsed OID) {
	for part := range strings.SplitSeq(strings.TrimPrefix(dotted, "."), ".") {
		number, _ := strconv.ParseUint(part, 10, 32) // the codec has made the digits
		parsed = append(parsed, uint32(number))
	}
	return parsed
}

func (o OID) String() string {
	var dotted []byte
	for _, number := range o {
		dotted = strconv.AppendUint(append(dotted, '.'), uint64(number), 10)
	}
	return string(dotted)
}

// With returns a longer name.
func (o OID) With(numbers ...uint32) OID { return slices.Concat(o, numbers) }

func (o OID) under(prefix OID) bool {
	return len(o) >= len(prefix) && slices.Equal(o[:len(prefix)], prefix)
}

// Binding is a value, and once it leaves the tree also its name.
type Binding = gosnmp.SnmpPDU

func Integer(n int) Binding      { return Binding{Type: gosnmp.Integer, Value: n} }
func Octets(data []byte) Binding { return Binding{Type: gosnmp.OctetString, Value: data} }
func Counter32(n uint64) Binding { return Binding{Type: gosnmp.Counter32, Value: uint32(n)} }
func Counter64(n uint64) Binding { return Binding{Type: gosnmp.Counter64, Value: n} }
func Pointer(to OID) Binding     { return Binding{Type: gosnmp.ObjectIdentifier, Value: to.String()} }
func Gauge(n float64) Binding {
	return Binding{Type: gosnmp.Gauge32, Value: uint32(min(n, math.MaxUint32))}
}
func Ticks(d time.Duration) Binding { return Binding{Type: gosnmp.TimeTicks, Value: hundredths(d)} }

func hundredths(d time.Duration) uint32 { return uint32(d / (10 * time.Millisecond)) }

// Display returns a DisplayString, which is printable and at most 255 bytes long.
func Display(s string) Binding {
	s = text.Printable(s)
	return Octets([]byte(strings.ToValidUTF8(s[:min(len(s), 255)], "")))
}

func Truth(is bool) Binding {
	if is {
		return Integer(1)
	}
	return Integer(2)
}

func DateAndTime(t time.Time) Binding {
	return Octets([]byte{
		byte(t.Year() >> 8), byte(t.Year()), byte(t.Month()), byte(t.Day()),
		byte(t.Hour()), byte(t.Minute()), byte(t.Second()), byte(t.Nanosecond() / 1e8), '+', 0, 0,
	})
}

func Named(name OID, value Binding) Binding {
	value.Name = name.String()
	return value
}

// object is a scalar or a table's column. Its values are read from the model when they are asked for.
type object struct {
	name OID
	// instances are in order.
	instances []OID
	read      func(row int) Binding
}

// Tree is a list of objects in order of name, none of them under another.
type Tree []object

// Scalar adds an object whose one instance is 0.
func (t *Tree) Scalar(name OID, read func() Binding) {
	*t = append(*t, object{name, []OID{{0}}, func(int) Binding { return read() }})
}

// Columns read a row's cells, by their numbers.
type Columns[Row any] map[uint32]func(Row) Binding

// AddTable adds a table whose rows stay the same as long as the tree does.
func AddTable[Row any](t *Tree, entry OID, rows []Row, index func(Row) OID, cells Columns[Row]) {
	rows = slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return slices.Compare(index(a), index(b)) })
	instances := make([]OID, len(rows))
	for n, row := range rows {
		instances[n] = index(row)
	}
	for number, read := range cells {
		*t = append(*t, object{entry.With(number), instances, func(row int) Binding { return read(rows[row]) }})
	}
}

// from returns the objects that hold the name or follow it.
func (t Tree) from(name OID) Tree {
	return t[sort.Search(len(t), func(n int) bool { return name.under(t[n].name) || slices.Compare(t[n].name, name) > 0 }):]
}

func (t Tree) get(name OID) Binding {
	rest := t.from(name)
	if len(rest) == 0 || !name.under(rest[0].name) {
		return Named(name, Binding{Type: gosnmp.NoSuchObject})
	}
	row, found := slices.BinarySearchFunc(rest[0].instances, name[len(rest[0].name):], slices.Compare)
	if !found {
		return Named(name, Binding{Type: gosnmp.NoSuchInstance})
	}
	return Named(name, rest[0].read(row))
}

// next passes over 64-bit counters for v1, which has none.
func (t Tree) next(name OID, v1 bool) Binding {
	for _, o := range t.from(name) {
		row := 0
		if name.under(o.name) {
			var found bool
			row, found = slices.BinarySearchFunc(o.instances, name[len(o.name):], slices.Compare)
			if found {
				row++
			}
		}
		if row < len(o.instances) {
			if value := o.read(row); !v1 || value.Type != gosnmp.Counter64 {
				return Named(o.name.With(o.instances[row]...), value)
			}
		}
	}
	return Named(name, Binding{Type: gosnmp.EndOfMibView})
}

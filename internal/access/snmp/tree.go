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

type oid []uint32

func parseOID(dotted string) (parsed oid) {
	for part := range strings.SplitSeq(strings.TrimPrefix(dotted, "."), ".") {
		number, _ := strconv.ParseUint(part, 10, 32) // the codec has made the digits
		parsed = append(parsed, uint32(number))
	}
	return parsed
}

func (o oid) String() string {
	var dotted []byte
	for _, number := range o {
		dotted = strconv.AppendUint(append(dotted, '.'), uint64(number), 10)
	}
	return string(dotted)
}

func (o oid) with(numbers ...uint32) oid { return slices.Concat(o, numbers) }

func (o oid) under(prefix oid) bool {
	return len(o) >= len(prefix) && slices.Equal(o[:len(prefix)], prefix)
}

// binding is a value, and once it leaves the tree also its name.
type binding = gosnmp.SnmpPDU

func integer(n int) binding      { return binding{Type: gosnmp.Integer, Value: n} }
func octets(data []byte) binding { return binding{Type: gosnmp.OctetString, Value: data} }
func counter32(n uint64) binding { return binding{Type: gosnmp.Counter32, Value: uint32(n)} }
func counter64(n uint64) binding { return binding{Type: gosnmp.Counter64, Value: n} }
func pointer(to oid) binding     { return binding{Type: gosnmp.ObjectIdentifier, Value: to.String()} }
func gauge(n float64) binding {
	return binding{Type: gosnmp.Gauge32, Value: uint32(min(n, math.MaxUint32))}
}
func ticks(d time.Duration) binding { return binding{Type: gosnmp.TimeTicks, Value: hundredths(d)} }

func hundredths(d time.Duration) uint32 { return uint32(d / (10 * time.Millisecond)) }

func display(s string) binding {
	s = text.Printable(s)
	return octets([]byte(strings.ToValidUTF8(s[:min(len(s), 255)], "")))
}

func truth(is bool) binding {
	if is {
		return integer(1)
	}
	return integer(2)
}

func dateAndTime(t time.Time) binding {
	return octets([]byte{
		byte(t.Year() >> 8), byte(t.Year()), byte(t.Month()), byte(t.Day()),
		byte(t.Hour()), byte(t.Minute()), byte(t.Second()), byte(t.Nanosecond() / 1e8), '+', 0, 0,
	})
}

func named(name oid, value binding) binding {
	value.Name = name.String()
	return value
}

// object is a scalar or a table's column. Its values are read from the model when they are asked for.
type object struct {
	name oid
	// instances are in order.
	instances []oid
	read      func(row int) binding
}

// tree is a list of objects in order of name, none of them under another.
type tree []object

func (t *tree) scalar(name oid, read func() binding) {
	*t = append(*t, object{name, []oid{{0}}, func(int) binding { return read() }})
}

type columns[Row any] map[uint32]func(Row) binding

func addTable[Row any](t *tree, entry oid, rows []Row, index func(Row) oid, cells columns[Row]) {
	rows = slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return slices.Compare(index(a), index(b)) })
	instances := make([]oid, len(rows))
	for n, row := range rows {
		instances[n] = index(row)
	}
	for number, read := range cells {
		*t = append(*t, object{entry.with(number), instances, func(row int) binding { return read(rows[row]) }})
	}
}

// from returns the objects that hold the name or follow it.
func (t tree) from(name oid) tree {
	return t[sort.Search(len(t), func(n int) bool { return name.under(t[n].name) || slices.Compare(t[n].name, name) > 0 }):]
}

func (t tree) get(name oid) binding {
	rest := t.from(name)
	if len(rest) == 0 || !name.under(rest[0].name) {
		return named(name, binding{Type: gosnmp.NoSuchObject})
	}
	row, found := slices.BinarySearchFunc(rest[0].instances, name[len(rest[0].name):], slices.Compare)
	if !found {
		return named(name, binding{Type: gosnmp.NoSuchInstance})
	}
	return named(name, rest[0].read(row))
}

// next passes over 64-bit counters for v1, which has none.
func (t tree) next(name oid, v1 bool) binding {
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
				return named(o.name.with(o.instances[row]...), value)
			}
		}
	}
	return named(name, binding{Type: gosnmp.EndOfMibView})
}

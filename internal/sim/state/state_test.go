package state

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

type part struct {
	name  string
	next  *part
	count uint64
}

type model struct {
	level    int8
	on       bool
	celsius  float64
	bytes    []byte
	empty    []uint16
	unknown  []uint16
	fixed    [3]int
	date     time.Time
	parts    []*part
	spare    *part
	byNumber map[uint8]bool
	plain    struct{ Words []string }
}

func (m *model) persist(a *Archive) {
	Int(a, "level", &m.level)
	Bool(a, "on", &m.on)
	Float(a, "celsius", &m.celsius)
	Bytes(a, "bytes", &m.bytes)
	Ints(a, "empty", &m.empty)
	Ints(a, "unknown", &m.unknown)
	Array(a, "fixed", m.fixed[:])
	Date(a, "date", &m.date, time.UTC)
	List(a, "parts", &m.parts, 2, func(held **part) {
		Pointer(a, "part", held, func(p *part) {
			Define(a, p)
			String(a, "name", &p.name)
			Refer(a, "next", &p.next)
			Int(a, "count", &p.count)
		})
	})
	Pointer(a, "spare", &m.spare, func(*part) {})
	Flags(a, "by_number", &m.byNumber)
	JSON(a, "plain", &m.plain)
}

func saved(t *testing.T, persist func(*Archive)) []byte {
	t.Helper()
	checkpoint, err := Save(0, persist)
	if err != nil {
		t.Fatal(err)
	}
	return checkpoint
}

func sample() *model {
	first := &part{name: "a\nb", count: math.MaxUint64}
	m := &model{
		level: -128, on: true, celsius: 0.1, bytes: []byte{0, 255}, empty: []uint16{}, fixed: [3]int{0, -1, math.MaxInt64},
		date: time.Date(2277, 1, 2, 3, 4, 5, 6, time.UTC), parts: []*part{first, {next: first}}, byNumber: map[uint8]bool{7: true, 9: false},
	}
	m.plain.Words = []string{"x"}
	return m
}

func TestAllComesBackAsItWas(t *testing.T) {
	loaded := &model{unknown: []uint16{1}, spare: &part{}}
	if err := Load(saved(t, sample().persist), loaded.persist); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(loaded, sample()) || loaded.parts[1].next != loaded.parts[0] {
		t.Errorf("got %+v", loaded)
	}
}

func TestALaterModelFindsFieldsByName(t *testing.T) {
	later := struct {
		gained, level int
		fixed         [4]int
	}{gained: 30, fixed: [4]int{3: 8}}
	err := Load(saved(t, sample().persist), func(a *Archive) {
		Array(a, "fixed", later.fixed[:])
		Int(a, "gained", &later.gained)
		Int(a, "level", &later.level)
		a.Group("gained_group", func() { Int(a, "level", &later.gained) })
	})
	if err != nil || later.gained != 30 || later.level != -128 || later.fixed != [4]int{0, -1, math.MaxInt64, 8} {
		t.Errorf("got %+v, %v", later, err)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	checkpoint := saved(t, sample().persist)
	for want, err := range map[string]error{
		"later format":          Load([]byte("isrsim-checkpoint 2\n"), nil),
		"no checkpoint":         Load([]byte("isrsim-recording 1\n"), nil),
		"cut short":             Load(checkpoint[:40], new(model).persist),
		"on is of the wrong":    Load(checkpoint, func(a *Archive) { String(a, "on", new(string)) }),
		"level is out of range": Load(checkpoint, func(a *Archive) { IntWithin(a, "level", new(int), 0, 5) }),
		"more than 1 parts":     Load(checkpoint, func(a *Archive) { List(a, "parts", new([]int), 1, nil) }),
		"damaged":               Load(checkpoint, func(*Archive) { _ = checkpoint[len(checkpoint):][0] }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Save(0, (&model{parts: []*part{{next: &part{}}}}).persist); err == nil || errors.Is(err, ErrBusy) {
		t.Errorf("a reference to what is not in the checkpoint: %v", err)
	}
}

package soak

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/lab/labtest"
	"github.com/isrsim/isrsim/internal/lab/spec"
	"github.com/isrsim/isrsim/internal/sim/loop"
	archive "github.com/isrsim/isrsim/internal/sim/state"
)

var forgeries = flag.Int("forgeries", 750, "how many checkpoints to forge")

// forgedSeeds are a ring of switches with three SMs, a director and a blade enclosure.
var forgedSeeds = []uint64{0, 2, 3}

// troubled returns the checkpoint of a lab with faults, traffic, parts on the bench and registrations.
func troubled(t *testing.T, seed uint64, actions int) []byte {
	r := newRound(t, seed, tally{map[string]int{}, map[string]int{}})
	deck := []func(*round) bool{(*round).addFault, (*round).register, (*round).register, (*round).traffic, (*round).set, (*round).advance, (*round).pull, (*round).insert}
	for taken := 0; ; taken++ {
		pick(r, deck)(r)
		checkpoint, err := loop.Get(r.world, func() ([]byte, error) { return r.lab.Checkpoint(nil) })
		if taken >= actions && !errors.Is(err, archive.ErrBusy) {
			r.check(err)
			return checkpoint
		}
	}
}

// wear loads a checkpoint, and reports whether it was taken. If so it does with the lab what users would, which must not panic.
func wear(t *testing.T, seed uint64, checkpoint []byte) bool {
	wanted, err := labFor(seed)
	must(t, err)
	l, err := lab.Restore(wanted, lab.Options{Seed: seed, Flash: &flash.Mirror{}}, checkpoint, nil)
	if err != nil {
		return false
	}
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	defer l.Clock.Close()
	look := func() {
		_, _, _ = l.Faults(), l.Flows(), l.Audit()
		for _, c := range l.AllChassis() {
			_, _, _ = c.LEDs(), c.Sensors(), c.Software()
			if manager := c.SM(); manager != nil {
				_, _, _, _ = manager.Status(), manager.Managers(), manager.BadPorts(), manager.PortErrors()
			}
		}
		if _, err := l.Checkpoint(nil); err != nil && !errors.Is(err, archive.ErrBusy) {
			t.Logf("no further checkpoint: %v", err)
		}
	}
	look()
	askTheSA(l)
	l.Clock.RunFor(61 * time.Second)
	_, _ = l.StartFlow(spec.Flow{Pattern: "all-to-all"})
	for _, c := range l.AllChassis() {
		if manager := c.SM(); manager != nil {
			manager.Notify()
		}
	}
	l.Clock.RunFor(5 * time.Second)
	l.ClearFaults()
	for _, c := range l.AllChassis() {
		for _, slot := range c.Slots() {
			_, _ = l.Insert(slot.Name(), lab.Insertion{})
			_, _ = l.Replace(slot.Name())
		}
	}
	for _, host := range l.Hosts() {
		_, _ = l.Replace(host.Name)
		_, _ = l.Plug(host.Name+"/1", "")
	}
	l.Programs.CloseAll()
	l.Clock.RunFor(40 * time.Second)
	look()
	return true
}

func askTheSA(l *lab.Lab) {
	for _, host := range l.Hosts()[:2] {
		channel := l.Programs.Open(host, 1, func(*mad.Packet) {})
		for _, attribute := range attributes[mad.ClassSA] {
			message := mad.NewSA(mad.MethodGetTable, attribute, 0)
			channel.Send(&mad.Packet{DLID: program{host, host.Chip().Node().Port(1)}.smLID(), SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: mad.MAD(message)})
		}
	}
}

// field is where a checkpoint has a field's tag, and its value from and to.
type field struct{ tag, from, to int }

// fieldsOf reads a checkpoint as its format is described, and sorts the fields by the names that lead to them.
func fieldsOf(checkpoint []byte) (alike [][]field) {
	byPath := map[string][]field{}
	block := func(at int) (from, to int) { return at + 4, at + 4 + int(binary.LittleEndian.Uint32(checkpoint[at:])) }
	var walk func(path string, at, end int)
	walk = func(path string, at, end int) {
		for at < end {
			tag, size := binary.Uvarint(checkpoint[at:])
			f, name := field{at, at + size, at + size}, path+"/"+strconv.FormatUint(tag, 10)
			number, size := binary.Uvarint(checkpoint[f.from:])
			switch tag & 7 {
			case 0:
				f.to += size
			case 1:
				f.to += 8
			case 2:
				f.from, f.to = f.from+size, f.from+size+int(number)
			case 3:
				f.from, f.to = block(f.from)
				walk(name, f.from, f.to)
			case 4:
				f.from, f.to = block(f.from)
				for item := f.from; item < f.to; _, item = block(item) {
					from, to := block(item)
					walk(name, from, to)
				}
			}
			byPath[name], at = append(byPath[name], f), f.to
		}
	}
	from, to := block(bytes.IndexByte(checkpoint, '\n') + 1)
	walk("", from, to)
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		alike = append(alike, byPath[path])
	}
	return alike
}

// forge gives a field another value, or another name so that it is missing. The checkpoint mostly stays well-formed.
func (f field) forge(checkpoint []byte, random *rand.Rand) {
	if f.to == f.from || checkpoint[f.tag]&7 > 2 || random.IntN(6) == 0 {
		checkpoint[f.tag] ^= 8 << random.IntN(4)
		return
	}
	at := f.from + random.IntN(min(f.to-f.from, 1<<random.IntN(12)))
	old := checkpoint[at]
	checkpoint[at] = old&0x80 | 0x7f&[]byte{0, 1, 2, old + 2, old - 2, old + 1, byte(random.IntN(128))}[random.IntN(7)]
}

func TestAForgedCheckpointIsRefusedOrHarmless(t *testing.T) {
	const each = 250
	taken := 0
	for batch := range (*forgeries + each - 1) / each {
		batch += int(*firstSeed)
		t.Run(strconv.Itoa(batch), func(t *testing.T) {
			seed := forgedSeeds[batch%len(forgedSeeds)] + 10*uint64(batch/len(forgedSeeds)%4)
			genuine, random := troubled(t, seed, 20+batch%40), rand.New(rand.NewPCG(uint64(batch), 3))
			if !wear(t, seed, genuine) {
				t.Fatal("the genuine checkpoint was refused")
			}
			fields := fieldsOf(genuine)
			for range each {
				forged := slices.Clone(genuine)
				for range 1 + random.IntN(3) {
					alike := fields[random.IntN(len(fields))]
					alike[random.IntN(len(alike))].forge(forged, random)
				}
				if wear(t, seed, forged) {
					taken++
				}
			}
		})
	}
	if taken == 0 || taken == *forgeries {
		t.Errorf("%d of %d forgeries were taken, so they show nothing", taken, *forgeries)
	}
}

func FuzzCheckpoint(f *testing.F) {
	const seed = 5 // the smallest lab with an SM
	wanted, err := labFor(seed)
	if err != nil {
		f.Fatal(err)
	}
	checkpoint, err := labtest.New(f, wanted, lab.Options{Seed: seed}).Checkpoint(nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(checkpoint)
	f.Fuzz(func(t *testing.T, forged []byte) {
		if !wear(t, seed, forged) && slices.Equal(forged, checkpoint) {
			t.Error("the genuine checkpoint was refused")
		}
	})
}

package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/test/testenv"
)

// These tests make tshark the judge of package mad. Random bytes go through a capture, and each getter must
// read what tshark reads. Then each setter must change the one field that tshark shows for it, and no other.
// tshark 4.0 does not know the extended speeds, PortXmitWait, the detail counters or Mellanox's attributes;
// smpquery, perfquery and vendstat read those in other tests.

// samples is how many random MADs each format gets. A wrong flag would pass them all once in 2^samples.
const samples = 16

// format is a way to look at a MAD.
type format struct {
	class     mad.Class
	attribute mad.Attribute
	// prepare, if set, fixes the bytes by which tshark chooses a layout.
	prepare func(mad.MAD)
	// view returns one of mad's types, over a part of the MAD.
	view func(mad.MAD) reflect.Value
	// fields has words such as LID=lid: an accessor's name, and tshark's for it after prefix.
	prefix, fields string
}

func at[T ~[]byte](offset int) func(mad.MAD) reflect.Value {
	return func(m mad.MAD) reflect.Value { return reflect.ValueOf(T(m[offset:])) }
}

// decoded has the values of a packet's fields. Numbers are in decimal.
type decoded map[string][]string

func dissect(t *testing.T, packets []mad.Packet, names []string) []decoded {
	t.Helper()
	stream := AppendHeader(nil)
	for _, packet := range packets {
		stream = Message{Time: time.Unix(1201165200, 5000), Packet: packet}.appendTo(stream)
	}
	tshark := exec.Command(testenv.Program(t, "tshark"), "-n", "-r", "-", "-T", "json")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		tshark.Args = append(tshark.Args, "-e", name)
	}
	var complaints bytes.Buffer
	tshark.Stdin, tshark.Stderr = bytes.NewReader(stream), &complaints
	output, err := tshark.Output()
	var parsed []struct {
		Source struct{ Layers decoded } `json:"_source"`
	}
	if err != nil || json.Unmarshal(output, &parsed) != nil || len(parsed) != len(packets) {
		t.Fatalf("tshark read %d of %d packets: %v\n%s", len(parsed), len(packets), err, &complaints)
	}
	var all []decoded
	for _, packet := range parsed {
		for _, values := range packet.Source.Layers {
			for i, value := range values {
				if number, err := strconv.ParseUint(value, 0, 64); err == nil {
					values[i] = strconv.FormatUint(number, 10)
				} else if address, err := netip.ParseAddr(value); err == nil {
					values[i] = address.String()
				} else if flag, err := strconv.ParseBool(value); err == nil {
					values[i] = shown(reflect.ValueOf(flag))
				}
			}
		}
		all = append(all, packet.Source.Layers)
	}
	return all
}

func shown(value reflect.Value) string {
	switch {
	case value.Kind() == reflect.Bool && value.Bool():
		return "1"
	case value.Kind() == reflect.Bool:
		return "0"
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10)
	default:
		return fmt.Sprint(value)
	}
}

// valueOf is the reverse of shown.
func valueOf(text string, of reflect.Type) reflect.Value {
	value := reflect.New(of).Elem()
	switch number, _ := strconv.ParseUint(text, 10, 64); {
	case of.Kind() == reflect.Bool:
		value.SetBool(number != 0)
	case value.CanUint():
		value.SetUint(number)
	default:
		value.Set(reflect.ValueOf(mad.GID(netip.MustParseAddr(text).As16())))
	}
	return value
}

func (f format) random(random *rand.ChaCha8) mad.Packet {
	m := make(mad.MAD, mad.Size)
	_, _ = random.Read(m)
	m.SetBaseVersion(mad.BaseVersion)
	m.SetClass(f.class)
	m.SetMethod(mad.MethodGetResp)
	m.SetAttribute(f.attribute)
	if f.class == mad.ClassSA {
		clear(m[24:36]) // no RMPP
	}
	if f.prepare != nil {
		f.prepare(m)
	}
	if f.class.Subnet() {
		return mad.Packet{MAD: m}
	}
	return mad.Packet{SrcQP: mad.GSIQueue, DstQP: mad.GSIQueue, MAD: m}
}

// accessor is a getter, a setter or both, with the field that tshark has for it.
type accessor struct {
	format
	name, field string
}

func (f format) accessors() (all []accessor) {
	for _, word := range strings.Fields(f.fields) {
		name, field, renamed := strings.Cut(word, "=")
		if !renamed {
			field = strings.ToLower(name)
		}
		all = append(all, accessor{f, name, "infiniband." + f.prefix + "." + field})
	}
	return all
}

func (a accessor) method(m mad.MAD, prefix string) reflect.Value {
	return a.view(m).MethodByName(prefix + a.name)
}

func (a accessor) String() string {
	return fmt.Sprintf("%v.%s, as %s", a.view(make(mad.MAD, mad.Size)).Type(), a.name, a.field)
}

func TestAccessorsAgreeWithTshark(t *testing.T) {
	t.Parallel()
	random := rand.NewChaCha8([32]byte{})
	var packets []mad.Packet
	var names []string
	for _, f := range formats {
		for range samples {
			packets = append(packets, f.random(random))
		}
		for _, a := range f.accessors() {
			names = append(names, a.field)
		}
	}
	read := dissect(t, packets, names)

	// Each sample is given, one field at a time, the values of the next.
	type change struct {
		accessor
		want decoded
	}
	var changes []change
	var changed []mad.Packet
	wrong := map[string]string{}
	for index, packet := range packets {
		next := index/samples*samples + (index+1)%samples
		for _, a := range formats[index/samples].accessors() {
			get, set, values := a.method(packet.MAD, ""), a.method(packet.MAD, "Set"), read[index][a.field]
			if len(values) == 0 || !get.IsValid() && !set.IsValid() {
				wrong[a.String()] = "one side does not have it"
				continue
			}
			if get.IsValid() {
				if got := shown(get.Call(nil)[0]); got != values[0] {
					wrong[a.String()] = fmt.Sprintf("reads %s, and tshark %s", got, values[0])
				}
			}
			if set.IsValid() && read[next][a.field][0] != values[0] {
				other, want := packet, maps.Clone(read[index])
				other.MAD, want[a.field] = slices.Clone(packet.MAD), append([]string{read[next][a.field][0]}, values[1:]...)
				a.method(other.MAD, "Set").Call([]reflect.Value{valueOf(want[a.field][0], set.Type().In(0))})
				changes, changed = append(changes, change{a, want}), append(changed, other)
			}
		}
	}
	for index, got := range dissect(t, changed, names) {
		for field, want := range changes[index].want {
			if !slices.Equal(got[field], want) {
				wrong[changes[index].String()] = fmt.Sprintf("after its setter %s is %s, not %s", field, got[field], want)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wrong)) {
		t.Errorf("%s: %s", name, wrong[name])
	}
	t.Logf("%d fields of %d formats", len(names), len(formats))
}

// The formats here are read by index, or keep two fields in one value.
func TestTablesAndCountersAgreeWithTshark(t *testing.T) {
	t.Parallel()
	random := rand.NewChaCha8([32]byte{1})
	var packets []mad.Packet
	var wanted []decoded
	var names []string
	add := func(packet mad.Packet, want decoded) {
		prefixed := decoded{}
		for name, values := range want {
			if !strings.HasPrefix(name, "frame.") {
				name = "infiniband." + name
			}
			prefixed[name], names = values, append(names, name)
		}
		packets, wanted = append(packets, packet), append(wanted, prefixed)
	}
	for _, f := range indexedFormats {
		for range samples {
			packet := format{class: f.class, attribute: f.attribute}.random(random)
			add(packet, f.read(packet.MAD))
		}
	}
	global := format{class: mad.ClassPerformance, attribute: mad.AttrPortCounters}.random(random)
	global.SLID, global.DLID, global.SL, global.PKey = 0x1234, 0x2345, 9, 0x8002
	global.GRH = &mad.GRH{Source: mad.NewGID(mad.DefaultSubnetPrefix, 1), Destination: mad.NewGID(mad.DefaultSubnetPrefix, 2), FlowLabel: 0xabcde, TrafficClass: 0x56, HopLimit: 7}
	add(global, decoded{
		"frame.time_epoch": {"1201165200.000005000"}, "lrh.vl": one(0), "lrh.sl": one(9), "lrh.slid": one(0x1234), "lrh.dlid": one(0x2345), "lrh.pktlen": one(82),
		"grh.sgid": {"fe80::1"}, "grh.dgid": {"fe80::2"}, "grh.flowlabel": one(0xabcde), "grh.tclass": one(0x56), "grh.hoplmt": one(7), "grh.paylen": one(280),
		"bth.p_key": one(0x8002), "bth.destqp": one(1), "deth.srcqp": one(1), "deth.q_key": one(uint32(0x80010000)), "mad.transactionid": one(global.MAD.TID()),
	})
	reported := map[string]bool{}
	for index, got := range dissect(t, packets, names) {
		for name, want := range wanted[index] {
			if !slices.Equal(got[name], want) && !reported[name] {
				reported[name] = true
				t.Errorf("%s: tshark has %s, and mad %s", name, got[name], want)
			}
		}
	}
}

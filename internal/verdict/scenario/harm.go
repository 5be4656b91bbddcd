package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

// Practice is a kind of harm, or of risk.
type Practice string

const (
	SurpriseRemoval Practice = "surprise-removal"
	NoFans          Practice = "all-fan-units-out"
	HostsDisturbed  Practice = "hosts-disturbed"
	LongOutage      Practice = "long-outage"
	GoodRestarted   Practice = "good-part-restarted"
	GoodPart        Practice = "good-part-replaced"
	SettingsLost    Practice = "settings-lost"
)

// Deduction is the points lost by one kind of harm.
type Deduction struct {
	Practice Practice `json:"practice" enum:"surprise-removal,all-fan-units-out,hosts-disturbed,long-outage,good-part-restarted,good-part-replaced,settings-lost"`
	Points   int      `json:"points"`
	Reason   string   `json:"reason"`
}

var penalties = []struct {
	practice    Practice
	each, limit int
	reason      string
}{
	{SurpriseRemoval, 15, 30, "Pulled without waiting for the hot-swap LED: "},
	{NoFans, 25, 25, "All fan units were out at once in "},
	{HostsDisturbed, 2, 30, "Healthy hosts were cut off: "},
	{LongOutage, 1, 30, "Their outage adds up to "},
	{GoodRestarted, 10, 40, "Restarted, though nothing pointed to it: "},
	{GoodPart, 10, 40, "Replaced, though nothing pointed to it: "},
	{SettingsLost, 20, 40, "Settings were lost: "},
}

// Harm is what has been done to a lab's users.
type Harm struct {
	// Victims names the hosts, parts or settings that each practice has hit, in sorted order.
	Victims map[Practice][]string `json:"victims"`
	// CutOffFor is by host.
	CutOffFor map[string]time.Duration `json:"cut_off_for"`
}

func newHarm() Harm { return Harm{map[Practice][]string{}, map[string]time.Duration{}} }

func (h Harm) add(practice Practice, name string) {
	if index, known := slices.BinarySearch(h.Victims[practice], name); !known {
		h.Victims[practice] = slices.Insert(h.Victims[practice], index, name)
	}
}

// clone also sorts the names, which a checkpoint may have in any order.
func (h Harm) clone() Harm {
	clone := newHarm()
	for practice, names := range h.Victims {
		clone.Victims[practice] = slices.Sorted(slices.Values(names))
	}
	maps.Copy(clone.CutOffFor, h.CutOffFor)
	return clone
}

func (h Harm) forgive(practice Practice, names []string) {
	h.Victims[practice] = slices.DeleteFunc(h.Victims[practice], func(name string) bool {
		_, free := slices.BinarySearch(names, name)
		return free
	})
}

// excusable are the kinds of harm that a repair can need.
var excusable = []Practice{HostsDisturbed, GoodRestarted, GoodPart, SettingsLost}

func (h Harm) mayBeNeeded() bool {
	return slices.ContainsFunc(excusable, func(practice Practice) bool { return len(h.Victims[practice]) > 0 })
}

// beyond prices the harm that the repair did not need.
func (h Harm) beyond(needed Harm) []Deduction {
	h = h.clone()
	// To replace a part is to restart it too, and costs only once.
	h.forgive(GoodRestarted, h.Victims[GoodPart])
	h.forgive(GoodRestarted, needed.Victims[GoodPart])
	for _, practice := range excusable {
		h.forgive(practice, needed.Victims[practice])
	}
	var outage time.Duration
	for _, host := range h.Victims[HostsDisturbed] {
		outage += h.CutOffFor[host]
	}
	deductions := []Deduction{}
	for _, rule := range penalties {
		count, what := len(h.Victims[rule.practice]), some(h.Victims[rule.practice])
		if rule.practice == LongOutage {
			count = int(outage / time.Minute)
			what = text.Count(count, "host-minute")
		}
		if count > 0 {
			deductions = append(deductions, Deduction{rule.practice, min(rule.each*count, rule.limit), rule.reason + what + "."})
		}
	}
	return deductions
}

// some names a few of many.
func some(names []string) string {
	const shown = 4
	names = slices.SortedFunc(slices.Values(names), text.CompareNames)
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// samples are the runs of one measurement. Times are in seconds.
type samples []float64

func (s *samples) add(values ...float64) { *s = append(*s, values...) }

func (s samples) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// p99 is the least sample that 99% of them do not exceed.
func (s samples) p99() float64 {
	return slices.Sorted(slices.Values(s))[(99*len(s)+99)/100-1]
}

type unit struct {
	suffix string
	scale  float64
}

var (
	seconds      = unit{" s", 1}
	milliseconds = unit{" ms", 1000}
	mebibytes    = unit{" MiB", 1}
	percent      = unit{"%", 1}
	factor       = unit{" times", 1}
)

// number shows two significant digits, or all of a larger whole part.
func (u unit) number(value float64) string {
	value *= u.scale
	if math.Abs(value) >= 9.95 || value == 0 {
		return grouped(value)
	}
	return fmt.Sprintf("%#.2g", value)
}

func grouped(value float64) string {
	return message.NewPrinter(language.English).Sprintf("%.0f", value)
}

// result is a line of the report.
type result struct {
	work       string
	fabric     fabric
	unit       unit
	ours, peer samples
	// before is by the program that -before names.
	before samples
	// tail reports the 99th percentile in place of the median.
	tail bool
	// The targets: a figure to stay under, or a ratio to reach. Zero is none.
	under, ratio float64
}

func (b *bench) add(r result) { b.results = append(b.results, r) }

func (r result) figure(s samples) float64 {
	if r.tail {
		return s.p99()
	}
	return s.median()
}

// cell shows a side's figure, the range of its runs, and their number.
func (r result) cell(s samples) string {
	if len(s) == 0 {
		return ""
	}
	figure := r.unit.number(r.figure(s)) + r.unit.suffix
	if len(s) == 1 {
		return figure
	}
	return fmt.Sprintf("%s (%s-%s, n=%d)", figure, r.unit.number(slices.Min(s)), r.unit.number(slices.Max(s)), len(s))
}

func (r result) columns() []string {
	ratio := ""
	if len(r.peer) > 0 {
		ratio = factor.number(r.times())
	}
	return []string{r.work, grouped(float64(r.fabric.hosts)), r.cell(r.ours), r.cell(r.peer), ratio}
}

// times is ibsim's figure over isrsim's.
func (r result) times() float64 { return r.figure(r.peer) / r.figure(r.ours) }

// missedTarget returns the target that the result falls short of, or "".
func (r result) missedTarget() string {
	switch {
	case r.under > 0 && r.figure(r.ours) >= r.under:
		return fmt.Sprintf("under %g%s", r.under*r.unit.scale, r.unit.suffix)
	case len(r.peer) > 0 && r.times() < r.ratio:
		return fmt.Sprintf("a ratio of %g", r.ratio)
	default:
		return ""
	}
}

var modelLine = regexp.MustCompile(`(?m)^model name\s*: (.*)$`)

// report prints a Markdown table, with the lines of one kind of work together, and below it the targets that were missed.
func (b *bench) report(w io.Writer) {
	if len(b.results) == 0 {
		return
	}
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if found := modelLine.FindSubmatch(info); found != nil {
		processor = string(found[1])
	}
	fmt.Fprintf(w, "\n%d cores of %s, %s. Medians, with the range and number of runs. Ratios are ibsim's figure over isrsim's.\n\n",
		runtime.NumCPU(), processor, runtime.Version())
	first := func(r result) int {
		return slices.IndexFunc(b.results, func(other result) bool { return other.work == r.work })
	}
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	line := func(before string, cells ...string) {
		if b.before != "" {
			cells = slices.Insert(cells, 2, before)
		}
		fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| "))
	}
	line("Before", "Work", "Hosts", "isrsim", "ibsim", "Ratio")
	line("---", slices.Repeat([]string{"---"}, 5)...)
	for _, r := range slices.SortedStableFunc(slices.Values(b.results), func(x, y result) int { return cmp.Compare(first(x), first(y)) }) {
		line(r.cell(r.before), r.columns()...)
	}
	table.Flush()
	fmt.Fprintln(w)
	for _, r := range b.results {
		if target := r.missedTarget(); target != "" {
			fmt.Fprintf(w, "Missed: %s, at %s, should be %s.\n", r.work, r.fabric, target)
		}
	}
}

package class

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/control/api"
)

const (
	benchSeats = 100
	busySeats  = 30
	// Each busy trainee types this many lines, at this pace, and pulls or plugs a cable after every fifth.
	linesEach = 50
	typing    = 200 * time.Millisecond
)

// BenchmarkClass starts 100 seats of the largest chassis, and times console lines at 30 of them through the front door.
func BenchmarkClass(b *testing.B) {
	for b.Loop() {
		began := time.Now()
		r := startClass(b, 24000, "--seats", strconv.Itoa(benchSeats), "--lab", "isr9288")
		b.ReportMetric(time.Since(began).Seconds(), "s-to-ready")
		processes := []int{labdir.Dir(r.Dir).Process()}
		for number := 1; number <= benchSeats; number++ {
			processes = append(processes, labdir.Dir(fmt.Sprintf("%s/seats/%d", r.Dir, number)).Process())
		}
		b.ReportMetric(sumOf(b, processes, "stat", `^(?:\S+ ){13}(\d+) (\d+)`)/100, "cpu-s-to-ready")
		for _, seat := range r.Seats {
			if status := do[api.LabStatus](b, seat, "GET /v1/status", ""); status.ActiveHosts != 288 {
				b.Fatalf("%+v", status)
			}
		}

		times := make([][]time.Duration, busySeats)
		var loggedIn, working sync.WaitGroup
		loggedIn.Add(busySeats)
		for index, seat := range r.Seats[:busySeats] {
			working.Go(func() { times[index] = work(b, seat, &loggedIn, typing*time.Duration(index)/busySeats) })
		}
		working.Wait()
		all := slices.Sorted(slices.Values(slices.Concat(times...)))
		if len(all) != busySeats*linesEach {
			b.Fatalf("%d lines were answered", len(all))
		}
		b.ReportMetric(all[len(all)/2].Seconds()*1000, "ms-p50")
		b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "ms-p99")
		b.ReportMetric(sumOf(b, processes, "smaps_rollup", `\nPss: +(\d+)`)/1024, "MiB-PSS")
		b.ReportMetric(sumOf(b, processes, "smaps_rollup", `\nRss: +(\d+)`)/1024, "MiB-RSS")
		r.Run("class", "stop")
	}
}

// sumOf adds up the numbers that a pattern finds in a file of each process.
func sumOf(b *testing.B, processes []int, file, pattern string) (sum float64) {
	for _, process := range processes {
		content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", process, file))
		match := regexp.MustCompile(pattern).FindStringSubmatch(string(content))
		if match == nil {
			b.Fatalf("%s of %d: %v", file, process, err)
		}
		for _, number := range match[1:] {
			value, _ := strconv.ParseFloat(number, 64)
			sum += value
		}
	}
	return sum
}

func work(b *testing.B, seat class.Entry, loggedIn *sync.WaitGroup, offset time.Duration) (times []time.Duration) {
	ctx, cancel := context.WithTimeout(b.Context(), 2*time.Minute)
	defer cancel()
	arrive := sync.OnceFunc(loggedIn.Done)
	defer arrive()
	socket, _, err := websocket.Dial(ctx, seat.API+"/v1/console?token="+seat.Token, nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		b.Error(err)
		return nil
	}
	console := websocket.NetConn(ctx, socket, websocket.MessageBinary)
	defer console.Close()
	screen := bufio.NewReader(console)
	exchange := func(keys, until string) bool {
		_, err := io.WriteString(console, keys)
		var seen []byte
		answered := func() bool {
			return bytes.HasSuffix(seen, []byte(until)) && (keys == "" || slices.Contains(seen, '\n'))
		}
		for err == nil && !answered() {
			var next byte
			next, err = screen.ReadByte()
			seen = append(seen, next)
		}
		if err != nil {
			b.Errorf("after %q: %v in %q", keys, err, seen)
		}
		return err == nil
	}
	if !exchange("", "login: ") || !exchange("admin\r", "assword: ") || !exchange("123456\r", "> ") {
		return nil
	}
	arrive()
	loggedIn.Wait()
	time.Sleep(offset)
	lines := []string{"sm-info show", "alarms show", "fans show", "power show", "version show"}
	for count := range linesEach {
		began := time.Now()
		if !exchange(lines[count%len(lines)]+"\r", "> ") {
			break
		}
		times = append(times, time.Since(began))
		if count%5 == 4 {
			if status, answer := ask(b, seat.API, seat.Token, []string{"POST /v1/unplug", "POST /v1/plug"}[count/5%2], `{"target": "h7/1"}`); status != http.StatusOK {
				b.Error(answer)
			}
		}
		time.Sleep(typing)
	}
	return times
}

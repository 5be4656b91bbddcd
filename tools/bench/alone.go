//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// measureLarge starts the largest subnet. ibsim is left out for the time that it would take, and
// so is iblinkinfo: the check is the lab's own count of Active ports.
func (b *bench) measureLarge(ctx context.Context) error {
	f := b.large
	var starts, peaks samples
	for range b.runs {
		l, took, err := b.up(ctx, f)
		if err != nil {
			return err
		}
		peak, err := l.peakMiB()
		l.stop()
		if err != nil {
			return err
		}
		starts, peaks = append(starts, took.Seconds()), append(peaks, peak)
	}
	b.add(result{work: "Start to all Active", fabric: f, unit: seconds, ours: starts, under: f.startSeconds})
	b.add(result{work: "Peak memory at start", fabric: f, unit: mebibytes, ours: peaks, under: f.peakMiB})
	return nil
}

// measureIdle watches labs that nobody touches, all in the same stretch of time.
func (b *bench) measureIdle(ctx context.Context) error {
	labs, before := make([]*lab, len(b.idle)), make([]time.Duration, len(b.idle))
	for index, f := range b.idle {
		l, _, err := b.up(ctx, f)
		if err != nil {
			return err
		}
		defer l.stop()
		labs[index] = l
	}
	began := time.Now()
	for index, l := range labs {
		var err error
		before[index], err = l.cpuTime()
		if err != nil {
			return err
		}
	}
	select {
	case <-time.After(b.idleFor):
	case <-ctx.Done():
		return ctx.Err()
	}
	for index, l := range labs {
		after, err := l.cpuTime()
		f, watched, started := b.idle[index], time.Since(began), l.status.Time
		peak, ended := l.peakMiB()
		if err := errors.Join(err, ended, l.settle(ctx, f)); err != nil {
			return err
		}
		if passed := l.status.Time.Sub(started); passed < b.idleFor*9/10 {
			return fmt.Errorf("the lab's clock moved only %v in %v", passed, watched)
		}
		share := 100 * float64(after-before[index]) / float64(watched)
		b.add(result{work: fmt.Sprintf("CPU, idle for %g s", b.idleFor.Seconds()), fabric: f, unit: percent, ours: samples{share}, under: f.idlePercent})
		b.add(result{work: "Peak memory after that", fabric: f, unit: mebibytes, ours: samples{peak}, under: f.peakMiB})
	}
	return nil
}

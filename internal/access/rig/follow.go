package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

const followInterval = 250 * time.Millisecond

// Source is a file that a sensor follows.
type Source struct {
	Sensor string `json:"sensor"`
	Path   string `json:"path"`
	// Scale turns the file's number into the sensor's unit.
	Scale float64 `json:"scale"`
	// Stale, if not 0, is the age past which the file counts as stopped. The files of hwmon never show an age.
	Stale time.Duration `json:"stale,omitempty"`
}

// ParseSource reads SENSOR=FILE[,scale=N][,stale=DURATION]. A file named like hwmon's temp1_input is in thousandths of a degree.
func ParseSource(text string) (source Source, err error) {
	sensor, rest, _ := strings.Cut(text, "=")
	fields := strings.Split(rest, ",")
	source = Source{Sensor: sensor, Path: fields[0], Scale: 1}
	if sensor == "" || source.Path == "" {
		return source, errors.New("write it like sw1/line3/temp=/sys/class/hwmon/hwmon0/temp1_input")
	}
	if hwmon, _ := filepath.Match("temp*_input", filepath.Base(source.Path)); hwmon {
		source.Scale = 0.001
	}
	for _, option := range fields[1:] {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "scale":
			source.Scale, err = parseNumber(value, 1e-9, 1e9)
		case "stale":
			source.Stale, err = time.ParseDuration(value)
			if err == nil && source.Stale <= 0 {
				err = errors.New("stale must be longer than 0s")
			}
		default:
			err = fmt.Errorf("%.40q is not scale=NUMBER or stale=DURATION", option)
		}
		if err != nil {
			return source, err
		}
	}
	return source, nil
}

// Follow drives a sensor from a file until ctx ends. The file has to hold a reading now.
func (l *Link) Follow(ctx context.Context, source Source) error {
	sensor, err := loop.Get(l.loop, func() (*drivenSensor, error) { return l.sensors.find(source.Sensor) })
	if err != nil {
		return err
	}
	update := func() error {
		reading, err := source.read()
		if err == nil {
			_, err = loop.Get(l.loop, func() (struct{}, error) { return struct{}{}, l.sensors.feed(sensor, reading, source.Scale) })
		}
		return err
	}
	if err := update(); err != nil {
		return fmt.Errorf("%s cannot follow %s: %w", source.Sensor, source.Path, err)
	}
	// One bad read, as of a file that is being rewritten, is no failure: only sensorSilence of them is.
	go wake.Every(ctx, followInterval, func() { _ = update() })
	return nil
}

func (s Source) read() (string, error) {
	file, err := os.OpenFile(s.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.Join(errors.New("it is not a regular file"), err)
	} else if s.Stale > 0 && time.Since(info.ModTime()) > s.Stale {
		return "", fmt.Errorf("it has not changed for %v", s.Stale)
	}
	content, err := io.ReadAll(io.LimitReader(file, maxLineBytes))
	return strings.TrimSpace(string(content)), err
}

package termserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// PTY stands in place of a device's path for a pseudo-terminal.
	PTY = "pty"
	// TCP and RFC2217 stand there for a port of a terminal server.
	TCP, RFC2217 = "tcp", "rfc2217"
	// usualBaud is the rate of a line that is given none and belongs to no firmware, such as a rig's.
	usualBaud             = 38400
	minBaud, maxBaud      = 50, 4_000_000
	pacedWritesEachSecond = 100
)

// Line is a serial line's device and framing.
type Line struct {
	Device string `json:"device"`
	// Baud is 0 if none was given. A device then runs at OwnBaud, the rate of the firmware, and a pty or a network port as fast as it can.
	Baud     int `json:"baud,omitempty"`
	OwnBaud  int `json:"-"`
	DataBits int `json:"data_bits"`
	// Parity is N, E, O, M or S.
	Parity   byte `json:"parity"`
	StopBits int  `json:"stop_bits"`
	// Link is a path at which a pty can always be found.
	Link string `json:"link,omitempty"`
	// Address is where a line of the kind TCP or RFC2217 listens.
	Address string `json:"address,omitempty"`
}

var framing = regexp.MustCompile(`^[5-8][NEOMS][12]$`)

// ParseLine reads DEVICE[,BAUD[,FRAMING]], such as /dev/ttyUSB0,38400,8N1. DEVICE can also
// be tcp:ADDRESS, rfc2217:ADDRESS or pty, and a pty takes link=PATH among its fields.
func ParseLine(text string) (Line, error) {
	fields := strings.Split(text, ",")
	line := Line{Device: fields[0], DataBits: 8, Parity: 'N', StopBits: 1}
	if at := slices.IndexFunc(fields, func(field string) bool { return strings.HasPrefix(field, "link=") }); at >= 0 {
		line.Link = strings.TrimPrefix(fields[at], "link=")
		if line.Device != PTY || line.Link == "" {
			return line, errors.New("link= gives a pty a name; write it like pty,link=/tmp/sw1")
		}
		fields = slices.Delete(fields, at, at+1)
	}
	if line.Device == "" || len(fields) > 3 {
		return line, fmt.Errorf("%.80q is not a serial line; write it like /dev/ttyUSB0,38400,8N1 or pty,9600", text)
	}
	if kind, address, _ := strings.Cut(line.Device, ":"); kind == TCP || kind == RFC2217 {
		address = strings.TrimPrefix(address, "//")
		if !strings.Contains(address, ":") {
			address = ":" + address
		}
		_, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return line, fmt.Errorf("%.80q names no port; write it like %s:127.0.0.1:7001", line.Device, kind)
		}
		line.Device, line.Address = kind, address
	}
	if len(fields) > 1 {
		var err error
		line.Baud, err = strconv.Atoi(fields[1])
		if err != nil || line.Baud < minBaud || line.Baud > maxBaud {
			return line, fmt.Errorf("%.40q is not a baud rate from %d to %d", fields[1], minBaud, maxBaud)
		}
	}
	if len(fields) > 2 {
		frame := strings.ToUpper(fields[2])
		if !framing.MatchString(frame) {
			return line, fmt.Errorf("%.40q is not a framing such as 8N1: 5 to 8 data bits, parity N, E, O, M or S, and 1 or 2 stop bits", fields[2])
		}
		line.DataBits, line.Parity, line.StopBits = int(frame[0]-'0'), frame[1], int(frame[2]-'0')
	}
	return line, nil
}

func (l Line) rate() int { return cmp.Or(l.Baud, l.OwnBaud, usualBaud) }

// byteTime is how long one byte takes, with its start, parity and stop bits.
func (l Line) byteTime() time.Duration {
	bits := 1 + l.DataBits + l.StopBits
	if l.Parity != 'N' {
		bits++
	}
	return time.Duration(bits) * time.Second / time.Duration(l.rate())
}

// OpenSerial puts the console on a line until ctx ends. It returns the path to connect to, and a channel that
// is closed once the line is free again. tell hears when a device is lost and when it is back.
func (s *Server) OpenSerial(ctx context.Context, line Line, tell func(present bool)) (path string, freed <-chan struct{}, err error) {
	done := make(chan struct{})
	serve := func(port io.ReadWriteCloser) { s.serveConsole(ctx, port, "serial", true) }
	if line.Device == PTY {
		pty, err := openPTY()
		if err != nil {
			return "", nil, err
		}
		go func() {
			defer close(done)
			serve(line.pace(pty))
		}()
		return pty.far.Name(), done, nil
	}
	device, err := OpenDevice(line)
	if err != nil {
		return "", nil, err
	}
	go func() {
		defer close(done)
		Attend(ctx, line, device, serve, tell)
	}()
	return line.Device, done, nil
}

// pace slows a port that has no UART to the line's baud rate, if one was given.
func (l Line) pace(port io.ReadWriteCloser) io.ReadWriteCloser {
	if l.Baud == 0 {
		return port
	}
	return &paced{port, l.byteTime()}
}

// paced lets output through no faster than a UART would.
type paced struct {
	io.ReadWriteCloser
	byteTime time.Duration
}

func (p *paced) Write(data []byte) (written int, err error) {
	start := time.Now()
	for piece := range slices.Chunk(data, max(1, int(time.Second/pacedWritesEachSecond/p.byteTime))) {
		// Aiming at the total keeps the sleeps' lateness from adding up.
		time.Sleep(time.Until(start.Add(time.Duration(written+len(piece)) * p.byteTime)))
		n, err := p.ReadWriteCloser.Write(piece)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// IsDevice reports whether the line is a serial device of the system's, and not one that the lab makes.
func (l Line) IsDevice() bool { return l.Device != "" && l.Device != PTY && l.Address == "" }

// Settings returns the baud rate and the framing, such as 38400 8N1.
func (l Line) Settings() string {
	return fmt.Sprintf("%d %d%c%d", l.rate(), l.DataBits, l.Parity, l.StopBits)
}

//go:build linux && (amd64 || arm64)

package devices

import (
	"bytes"
	"errors"
	"net"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
)

// echo plays a lab that sends every message back, and then its receipt.
func echo(connection net.Conn) {
	for {
		_, message, err := wire.ReadFrame(connection, wire.HeaderSize+wire.MaxMessageBytes)
		if err != nil {
			return
		}
		native.PutUint32(message, 0)
		native.PutUint32(message[lengthAt:], uint32(len(message)))
		receipt := make([]byte, wire.HeaderSize+madSize)
		native.PutUint32(receipt, wire.Receipt)
		_, _ = connection.Write(append(append(message, make([]byte, max(0, len(receipt)-len(message)))...), receipt...))
	}
}

// FuzzWriteAndRead checks that a message of any size, with either header, is read whole or stays.
func FuzzWriteAndRead(f *testing.F) {
	for _, size := range []int{0, 91, 92, 100, 312, 320, 321, 5000} {
		f.Add(bytes.Repeat([]byte{1, 2, 3}, size)[:size], uint16(320), false)
		f.Add(bytes.Repeat([]byte{1, 2, 3}, size)[:size], uint16(size/2), true)
	}
	f.Fuzz(func(t *testing.T, content []byte, room uint16, oldHeader bool) {
		ours, theirs := net.Pipe()
		defer theirs.Close()
		go echo(theirs)
		readable := false
		p := newPort(wire.Host{}, ours, 0, func(now bool) { readable = now })
		if !oldHeader {
			p.headerSize = wire.HeaderSize
		}
		if err := p.write(bytes.Clone(content)); (err != nil) != (len(content) < p.headerSize+wire.MinMADBytes) {
			t.Fatalf("writing %d bytes: %v", len(content), err)
		} else if err != nil {
			return
		}
		var got []byte
		store := func(message []byte) error {
			got = bytes.Clone(message)
			return nil
		}
		_, _, err := p.read(uint64(room), store)
		if int(room) < len(content) {
			want := unix.EINVAL
			if int(room) >= p.headerSize+madSize {
				want = unix.ENOSPC
			}
			if !errors.Is(err, want) || !readable || len(got) > int(room) {
				t.Fatalf("%d bytes into %d: %v, stored %d, readable %v", len(content), room, err, len(got), readable)
			}
			_, _, err = p.read(uint64(len(content)), store)
		}
		if err != nil || readable || int(native.Uint32(got[lengthAt:])) != len(content) || !bytes.Equal(got[lengthAt+4:], content[lengthAt+4:]) {
			t.Errorf("wrote % x, read % x: %v, readable %v", content, got, err, readable)
		}
	})
}

func TestAnOrderSurvivesAnyNames(t *testing.T) {
	sent := Order{Lab: "/my lab", Host: `h"1`, Files: "/a\nb", Path: "/\xff", Name: "", Optional: true, control: 7}
	name, value, _ := strings.Cut(sent.variable(), "=")
	t.Setenv(name, value)
	if got, given := takeOrder(); !given || got != sent {
		t.Errorf("got %+v", got)
	}
}

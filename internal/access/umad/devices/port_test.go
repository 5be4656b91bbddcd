//go:build linux && (amd64 || arm64)

package devices

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/isrsim/isrsim/internal/access/umad/wire"
	"github.com/isrsim/isrsim/internal/ib/mad"
)

// echo plays a lab that sends a message back.
func echo(t *testing.T, message outgoing, to *pipe) {
	native.PutUint32(message[lengthAt:], uint32(len(message)))
	padded := append(message, make([]byte, max(0, shortestMessage-len(message)))...)
	if written, err := unix.Write(to.writeEnd, padded); written != len(padded) {
		t.Fatalf("%d of %d bytes are in the pipe: %v", written, len(padded), err)
	}
}

// FuzzWriteAndRead checks that a message of any size, with either header, is read whole or stays.
func FuzzWriteAndRead(f *testing.F) {
	for _, size := range []int{0, 91, 92, 100, 312, 320, 321, 5000} {
		f.Add(bytes.Repeat([]byte{1, 2, 3}, size)[:size], uint16(320), false)
		f.Add(bytes.Repeat([]byte{1, 2, 3}, size)[:size], uint16(size/2), true)
	}
	f.Fuzz(func(t *testing.T, content []byte, room uint16, oldHeader bool) {
		const fitsAnyPipe = 8000
		content = content[:min(len(content), fitsAnyPipe)]
		messages, err := newPipe()
		if err != nil {
			t.Fatal(err)
		}
		defer messages.close()
		p, headerSize := newPort(wire.Host{}, 0, nil, messages), wire.OldHeaderSize
		if !oldHeader {
			headerSize = wire.HeaderSize
			p.headerSize.Store(wire.HeaderSize)
		}
		message, err := p.prepare(bytes.Clone(content))
		if (err != nil) != (len(content) < headerSize+wire.MinMADBytes) {
			t.Fatalf("writing %d bytes: %v", len(content), err)
		}
		if err != nil {
			return
		}
		echo(t, message, messages)
		var got []byte
		store := func(message []byte) error {
			got = bytes.Clone(message)
			return nil
		}
		_, err = p.read(uint64(room), store)
		if int(room) < len(content) {
			want := unix.EINVAL
			if int(room) >= headerSize+mad.Size {
				want = unix.ENOSPC
			}
			if readable := messages.await(0); !errors.Is(err, want) || !readable || len(got) > int(room) {
				t.Fatalf("%d bytes into %d: %v, stored %d, readable %v", len(content), room, err, len(got), readable)
			}
			_, err = p.read(uint64(len(content)), store)
		}
		if readable := messages.await(0); err != nil || readable || int(native.Uint32(got[lengthAt:])) != len(content) || !bytes.Equal(got[lengthAt+4:], content[lengthAt+4:]) {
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

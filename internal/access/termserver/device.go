package termserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"go.bug.st/serial"

	"github.com/isrsim/isrsim/internal/base/wake"
)

// This is the only file that knows the serial library.

const (
	// deviceQueue is how many writes may wait for a device.
	deviceQueue    = 4
	reopenInterval = 250 * time.Millisecond
)

var parities = map[byte]serial.Parity{
	'N': serial.NoParity, 'E': serial.EvenParity, 'O': serial.OddParity, 'M': serial.MarkParity, 'S': serial.SpaceParity,
}

// device writes from a goroutine of its own, because the library's Close does not free a blocked Write.
type device struct {
	port  serial.Port
	queue chan []byte
	// open ends when the device is closed.
	open  context.Context
	close func() error
}

// OpenDevice opens a real serial port. Once it is unplugged, reads and writes fail.
func OpenDevice(line Line) (io.ReadWriteCloser, error) {
	mode := &serial.Mode{BaudRate: line.rate(), DataBits: line.DataBits, Parity: parities[line.Parity], StopBits: serial.OneStopBit}
	if line.StopBits == 2 {
		mode.StopBits = serial.TwoStopBits
	}
	port, err := serial.Open(line.Device, mode)
	if err != nil {
		return nil, fmt.Errorf("cannot open the serial device %s: %w; check its path, that you may use it, and that nothing else does", line.Device, err)
	}
	open, end := context.WithCancel(context.Background())
	d := &device{port: port, queue: make(chan []byte, deviceQueue), open: open}
	d.close = sync.OnceValue(func() error {
		end()
		_ = port.ResetOutputBuffer() // or closing waits for the line to drain
		return port.Close()
	})
	go d.drain()
	return d, nil
}

// Attend calls serve with a line's open device, and again each time that the
// device has been unplugged and has returned, until ctx ends. serve closes it.
// tell hears of each loss and each return.
func Attend(ctx context.Context, line Line, device io.ReadWriteCloser, serve func(io.ReadWriteCloser), tell func(present bool)) {
	for device != nil {
		serve(device)
		if ctx.Err() != nil {
			return
		}
		tell(false)
		device = reopen(ctx, line)
		if device != nil {
			tell(true)
		}
	}
}

// reopen returns nil if ctx ends first.
func reopen(ctx context.Context, line Line) io.ReadWriteCloser {
	log.Printf("the serial device %s is gone; waiting for it to return", line.Device)
	for wake.After(ctx, reopenInterval) {
		if device, err := OpenDevice(line); err == nil {
			log.Printf("the serial device %s is back", line.Device)
			return device
		}
	}
	return nil
}

func (d *device) drain() {
	for {
		select {
		case <-d.open.Done():
			return
		case data := <-d.queue:
			for len(data) > 0 && d.open.Err() == nil {
				n, err := d.port.Write(data)
				data = data[n:]
				if err != nil && !errors.Is(err, syscall.EINTR) {
					d.Close()
				}
			}
		}
	}
}

func (d *device) Read(p []byte) (n int, err error) {
	// The library panics on a descriptor of 1024 or more, which a busy lab may hand out at a reopening.
	defer func() {
		if recover() != nil {
			n, err = 0, errors.New("too many files are open for a serial device")
		}
	}()
	return d.port.Read(p)
}

func (d *device) Write(p []byte) (int, error) {
	select {
	case d.queue <- slices.Clone(p):
		return len(p), nil
	case <-d.open.Done():
		return 0, os.ErrClosed
	}
}

func (d *device) Close() error { return d.close() }

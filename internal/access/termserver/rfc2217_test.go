package termserver

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
)

func framed(t testing.TB, settings string) Line {
	t.Helper()
	line, err := ParseLine("pty," + settings)
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func TestWhatOneUARTReadsOfAnother(t *testing.T) {
	for _, c := range []struct{ sender, receiver, sent, read string }{
		{"38400", "39000", "login: ", "login: "}, // within the few percent that a UART forgives
		{"9600,8N2", "9600,8N1", "login: ", "login: "},
		{"9600,7E1", "9600,8N1", "ac", "\xe1c"}, // the parity bit arrives as the eighth
		{"9600,8N1", "9600,7E1", "\xe1c", "ac"},
		{"9600", "19200", "\r", "\xe6\x80"},
		{"115200", "9600", "\xff", ""}, // too short for a start bit
	} {
		if got := cross([]byte(c.sent), framed(t, c.sender), framed(t, c.receiver)); string(got) != c.read {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

type wire struct {
	io.Reader
	io.Writer
}

// FuzzComPort wants answers of bounded size, and settings that a UART can have, whatever a client sends.
func FuzzComPort(f *testing.F) {
	f.Add([]byte("\xff\xfb\x2c\xff\xfa\x2c\x01\x00\x00\x25\x80\xff\xf0admin\r\xff\xfa\x2c\x02\x05\xff\xf0\xff\xff"))
	f.Add([]byte("\xff\xfa\x2c\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\xf0\xff\xfa\x2c\x05\x07\xff\xf0\xff\xfa\x2c\x03\x09\xff\xf0\xff\xfa"))
	console := framed(f, "38400")
	f.Fuzz(func(t *testing.T, sent []byte) {
		var answers bytes.Buffer
		port, _ := newComPort(wire{bytes.NewReader(sent), &answers}, console)
		keys, err := io.ReadAll(port)
		if err != nil || len(keys) > 6*len(sent) || answers.Len() > 18+5*len(sent) {
			t.Errorf("%d keys, %d bytes of answers, %v", len(keys), answers.Len(), err)
		}
		if got := framed(t, strings.Replace(port.own.Settings(), " ", ",", 1)); got != port.own {
			t.Errorf("the port has %+v", port.own)
		}
		if _, err := port.Write(sent); err != nil {
			t.Error(err)
		}
	})
}

func TestAClientSuspendsAndResumesTheFlow(t *testing.T) {
	const suspend, resume, purge = "\xff\xfa\x2c\x08\xff\xf0", "\xff\xfa\x2c\x09\xff\xf0", "\xff\xfa\x2c\x0c\x01\xff\xf0"
	var sent, received bytes.Buffer
	port, _ := newComPort(wire{&sent, &received}, framed(t, "38400"))
	for _, step := range []struct{ client, console, want string }{
		{"\xff\xfb\x2c", "", ""},
		{suspend, "lost", ""},
		{purge, "kept\xff", ""},
		{resume, " live", "\xff\xfa\x2c\x70\x01\xff\xf0kept\xff\xff live"},
		{suspend, "", ""},
	} {
		received.Reset()
		sent.WriteString(step.client)
		_, _ = io.ReadAll(port)
		if _, err := port.Write([]byte(step.console)); err != nil || received.String() != step.want {
			t.Errorf("after %q the client has %q: %v", step.client, &received, err)
		}
	}
	if _, err := port.Write(make([]byte, maxWithheld+1)); err == nil {
		t.Error("output is withheld without a limit")
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	port := &sharedPort{line: Line{Device: TCP}}
	deaf, _ := net.Pipe()
	listening, far := net.Pipe()
	for _, socket := range []net.Conn{deaf, listening} {
		if _, err := port.join(socket); err != nil {
			t.Fatal(err)
		}
	}
	go func() {
		_, _ = port.Write([]byte("login: "))
		listening.Close()
	}()
	if heard, _ := io.ReadAll(far); string(heard) != "login: " || len(port.present()) != 1 {
		t.Errorf("heard %q, with %d clients", heard, len(port.present()))
	}
}

func TestAGuardedPortShutsWithFactoryPasswords(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	listener := f.listen()
	listener.NeedsOwnPasswords = true
	go f.ServePort(t.Context(), listener, Line{Device: TCP})
	if said := f.dial(listener.Addr().String()).expectClose(); said != "" {
		t.Errorf("it said %q", said)
	}
}

func TestAWebPageCannotTypeOnAPort(t *testing.T) {
	f := newFixture(t, "isr9024d-m", defaultLimits)
	listener := f.listen()
	go f.ServePort(t.Context(), listener, Line{Device: TCP})
	d := f.dial(listener.Addr().String())
	d.send("POST / HTTP/1.1\r\n\r\n")
	if said := d.expectClose(); strings.Contains(said, "POST") {
		t.Errorf("it echoed %q", said)
	}
}

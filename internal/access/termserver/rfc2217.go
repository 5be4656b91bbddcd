package termserver

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
)

// The client's commands of RFC 2217. The server answers each under its number plus comAnswer.
const (
	comSignature, comBaud, comDataSize, comParity, comStopSize, comControl = 0, 1, 2, 3, 4, 5
	comLineState, comModemState, comLineMask, comModemMask, comPurge       = 6, 7, 10, 11, 12
	comSuspend, comResume                                                  = 8, 9

	comAnswer = 100
	// purgeReceived is the bit of PURGE-DATA for what the port has had from the console and not yet passed on.
	purgeReceived = 1
	// maxWithheld is how much waits for a client that has suspended the flow. Beyond it the client is dropped, like one that stops reading.
	maxWithheld = 1 << 20
	// comParities are in the order of their numbers, from 1.
	comParities = "NOEMS"
	// modemReady is carrier, DSR and CTS, which a console cable ties high.
	modemReady = 0xb0
)

// comControls are the groups of SET-CONTROL: flow control out, break, DTR, RTS and flow control in.
// The first value of each asks for the state, the second is the state at the start, and all but the first set it.
var comControls = [][]byte{{0, 1, 2, 3, 17, 19}, {4, 6, 5}, {7, 8, 9}, {10, 11, 12}, {13, 14, 15, 16, 18}}

// comPort is a terminal server's UART, which one client sets up by RFC 2217, with the console at the far end of its cable.
type comPort struct {
	telnet  *telnet
	console Line
	// controls and unread belong to the reader.
	controls [5]byte
	unread   []byte

	mutex sync.Mutex
	own   Line
	// While suspended, the console's output and the answers to commands are withheld.
	suspended                       bool
	withheldOutput, withheldAnswers []byte
}

func newComPort(wire io.ReadWriter, console Line) (*comPort, error) {
	console.Baud = console.rate()
	port := &comPort{console: console, own: console}
	port.telnet = &telnet{wire: wire, comPort: port.command}
	return port, port.telnet.offer([]byte{
		telnetIAC, telnetWill, optionEcho, telnetIAC, telnetWill, optionNoGoAhead, telnetIAC, telnetWill, optionBinary,
		telnetIAC, telnetDo, optionNoGoAhead, telnetIAC, telnetDo, optionBinary, telnetIAC, telnetDo, optionComPort,
	})
}

func (c *comPort) settings() Line {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.own
}

func (c *comPort) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	received := cross(p, c.console, c.own)
	if c.suspended {
		if len(c.withheldOutput)+len(received) > maxWithheld {
			return 0, errors.New("the client has suspended the flow for too long")
		}
		c.withheldOutput = append(c.withheldOutput, received...)
	} else if _, err := c.telnet.Write(received); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *comPort) Read(p []byte) (int, error) {
	for len(c.unread) == 0 {
		n, err := c.telnet.Read(p)
		c.unread = slices.Clone(cross(p[:n], c.settings(), c.console))
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func comReply(command byte, value ...byte) []byte {
	escaped := bytes.ReplaceAll(value, []byte{telnetIAC}, []byte{telnetIAC, telnetIAC})
	return slices.Concat([]byte{telnetIAC, telnetSB, optionComPort, command + comAnswer}, escaped, []byte{telnetIAC, telnetSE})
}

// command returns what to send the client now.
func (c *comPort) command(command byte, value []byte) []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch command {
	case comSuspend:
		c.suspended = true
		return nil
	case comResume:
		c.resume()
		return nil
	}
	answer := c.carryOut(command, value)
	if !c.suspended {
		return answer
	}
	if len(c.withheldAnswers) < maxWithheld {
		c.withheldAnswers = append(c.withheldAnswers, answer...)
	}
	return nil
}

// resume writes by itself, with the mutex held, so that newer output cannot overtake what was withheld.
func (c *comPort) resume() {
	// The next read or write notices a client that has gone.
	if len(c.withheldAnswers) > 0 {
		_, _ = c.telnet.wire.Write(c.withheldAnswers)
	}
	if len(c.withheldOutput) > 0 {
		_, _ = c.telnet.Write(c.withheldOutput)
	}
	c.suspended, c.withheldAnswers, c.withheldOutput = false, nil, nil
}

// carryOut answers with the setting in force. So a value that the port lacks is refused, and 0 only asks.
func (c *comPort) carryOut(command byte, value []byte) []byte {
	switch {
	case command == comSignature && len(value) == 0:
		return comReply(command, []byte("isrsim")...)
	case command == comBaud && len(value) == 4:
		if baud := binary.BigEndian.Uint32(value); baud >= minBaud && baud <= maxBaud {
			c.own.Baud = int(baud)
		}
		return comReply(command, binary.BigEndian.AppendUint32(nil, uint32(c.own.Baud))...)
	case command == comModemState:
		return comReply(command, modemReady)
	case command == comLineState:
		return comReply(command, 0)
	case len(value) != 1:
		return nil
	}
	switch asked := int(value[0]); command {
	case comDataSize:
		if asked >= 5 && asked <= 8 {
			c.own.DataBits = asked
		}
		return comReply(command, byte(c.own.DataBits))
	case comParity:
		if asked >= 1 && asked <= len(comParities) {
			c.own.Parity = comParities[asked-1]
		}
		return comReply(command, byte(strings.IndexByte(comParities, c.own.Parity)+1))
	case comStopSize:
		if asked == 1 || asked == 2 {
			c.own.StopBits = asked
		}
		return comReply(command, byte(c.own.StopBits))
	case comControl:
		return c.control(value[0])
	case comPurge:
		if asked&purgeReceived != 0 {
			c.withheldOutput = nil
		}
		return comReply(command, value[0])
	case comLineMask, comModemMask:
		return comReply(command, value[0])
	}
	return nil
}

// control remembers the lines that a client sets. The console's cable carries none of them.
func (c *comPort) control(asked byte) []byte {
	for index, group := range comControls {
		if !slices.Contains(group, asked) {
			continue
		}
		if asked != group[0] {
			c.controls[index] = asked
		}
		return append(comReply(comControl, cmp.Or(c.controls[index], group[1])), comReply(comModemState, modemReady)...)
	}
	return nil
}

package termserver

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"golang.org/x/sys/unix"
)

// Commands of RFC 854, and the options of RFC 857, 858 and 860.
const (
	telnetSE, telnetBreak, telnetIP, telnetAYT, telnetEC, telnetEL    = 240, 243, 244, 246, 247, 248
	telnetSB, telnetWill, telnetWont, telnetDo, telnetDont, telnetIAC = 250, 251, 252, 253, 254, 255

	optionEcho, optionNoGoAhead, optionTimingMark = 1, 3, 6
	optionWindowSize                              = 31 // RFC 1073
	// The options of RFC 856 and 2217, which only a terminal server's port has.
	optionBinary, optionComPort = 0, 44

	// maxBlock is how much of a subnegotiation is kept.
	maxBlock = 64
)

// ServeTelnet takes logins until the listener is closed.
func (s *Server) ServeTelnet(listener Listener) {
	s.accept(listener, func(state snapshot) gate { return state.telnet }, func(c *connection) {
		// This leaves the urgent byte of a Synch in the stream. Taken out, it leaves half a command, which eats the next key.
		c.setOption(unix.SOL_SOCKET, unix.SO_OOBINLINE)
		line, err := newTelnet(attended{c, c}, s.dialect.TelnetOpening)
		if err != nil {
			return
		}
		t := s.newTTY(c.ctx, line, c.origin("telnet"))
		t.keys.atHangUp(c.cancel)
		if user, err := t.logIn(c.ctx, c.state); err == nil {
			c.loggedIn()
			_ = t.shell(c.ctx, user) // the event log has the reason
		}
	})
}

// optionState is that of one option on one side (RFC 1143).
type optionState uint8

const (
	optionOff optionState = iota
	optionOffered
	optionOn
)

// telnet takes the protocol out of a stream. It asks for character-at-a-time mode and the window's size, and refuses all else.
type telnet struct {
	window
	wire io.ReadWriter
	// command is the byte after IAC that still waits for its option.
	command           byte
	afterIAC, inBlock bool
	ours, theirs      [256]optionState
	// comPort, if set, answers the commands of RFC 2217, and block is the one that is arriving.
	comPort func(command byte, value []byte) []byte
	block   []byte
}

func newTelnet(wire io.ReadWriter, opening []byte) (*telnet, error) {
	t := &telnet{wire: wire}
	return t, t.offer(opening)
}

// offer sends commands of three bytes, each a WILL or a DO, that ask for options on our side and on theirs.
func (t *telnet) offer(opening []byte) error {
	for command := range slices.Chunk(opening, 3) {
		if command[1] == telnetWill {
			t.ours[command[2]] = optionOffered
		} else {
			t.theirs[command[2]] = optionOffered
		}
	}
	_, err := t.wire.Write(opening)
	return err
}

func (t *telnet) Write(p []byte) (int, error) {
	if _, err := t.wire.Write(bytes.ReplaceAll(p, []byte{telnetIAC}, []byte{telnetIAC, telnetIAC})); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (t *telnet) Read(p []byte) (int, error) {
	for {
		n, err := t.wire.Read(p)
		data, reply := p[:0], []byte(nil)
		for _, b := range p[:n] {
			data, reply = t.decode(b, data, reply)
		}
		if len(reply) > 0 && err == nil {
			_, err = t.wire.Write(reply)
		}
		if len(data) > 0 || err != nil {
			return len(data), err
		}
	}
}

// decode adds at most one byte to data.
func (t *telnet) decode(b byte, data, reply []byte) (_, _ []byte) {
	switch {
	case t.command != 0:
		reply, t.command = append(reply, t.negotiate(t.command, b)...), 0
	case !t.afterIAC && b == telnetIAC:
		t.afterIAC = true
	case !t.afterIAC && !t.inBlock:
		data = append(data, b)
	case t.inBlock && t.afterIAC && b == telnetSE:
		if t.comPort != nil && len(t.block) >= 2 && t.block[0] == optionComPort {
			reply = append(reply, t.comPort(t.block[1], t.block[2:])...)
		}
		if len(t.block) == 5 && t.block[0] == optionWindowSize {
			t.columns.Store(uint32(binary.BigEndian.Uint16(t.block[1:])))
		}
		t.afterIAC, t.inBlock, t.block = false, false, t.block[:0]
	case t.inBlock:
		t.afterIAC = false
		if len(t.block) < maxBlock {
			t.block = append(t.block, b)
		}
	default:
		t.afterIAC = false
		switch b {
		case telnetWill, telnetWont, telnetDo, telnetDont:
			t.command = b
		case telnetSB:
			t.inBlock = true
		case telnetIAC:
			data = append(data, b)
		case telnetIP, telnetBreak:
			data = append(data, ctrlC)
		case telnetEC:
			data = append(data, backspace)
		case telnetEL:
			data = append(data, ctrlU)
		case telnetAYT:
			reply = append(reply, "\r\n[yes]\r\n"...)
		}
	}
	return data, reply
}

// negotiate answers only what would change an option, so that no exchange goes on for ever (RFC 1143).
func (t *telnet) negotiate(command, option byte) []byte {
	state, agree, refuse := &t.theirs[option], byte(telnetDo), byte(telnetDont)
	supported := option == optionNoGoAhead || t.comPort != nil && (option == optionBinary || option == optionComPort)
	if command == telnetDo || command == telnetDont {
		state, agree, refuse = &t.ours[option], telnetWill, telnetWont
		supported = supported || option == optionEcho
	}
	switch wanted := command == telnetDo || command == telnetWill; {
	case command == telnetDo && option == optionTimingMark:
		// After Ctrl-C a client discards output until this is answered.
		return []byte{telnetIAC, telnetWill, option}
	case wanted && *state != optionOff:
		*state = optionOn
		return nil
	case !wanted && *state != optionOn:
		*state = optionOff // a refusal of an offer ends the exchange
		return nil
	case wanted && supported:
		*state = optionOn
		return []byte{telnetIAC, agree, option}
	default:
		*state = optionOff
		return []byte{telnetIAC, refuse, option}
	}
}

package i2c

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The limits of one transfer, which are those of Linux's i2c-dev.
const (
	maxMessages     = 42
	maxMessageBytes = 8192

	maxAddress = 0x7f
	// maxBlockBytes is the most that SMBus lets a block's first byte announce.
	maxBlockBytes = 32
)

// Message is what passes between one start condition and the next.
type Message struct {
	Address int
	Read    bool
	// Length is how many bytes to read, unless Block says that the device's first byte tells how many more follow.
	Length int
	Block  bool
	Data   []byte
}

// Parse reads a transfer as i2ctransfer takes it: w1@0x50 0x00 r8. A message without an
// address has that of the one before, and r? reads an SMBus block.
func Parse(words []string) (messages []Message, err error) {
	if len(words) == 0 {
		return nil, errors.New("give a transfer such as: w1@0x50 0x00 r8")
	}
	address := -1
	for len(words) > 0 {
		if len(messages) == maxMessages {
			return nil, fmt.Errorf("a transfer has at most %d messages", maxMessages)
		}
		message, err := parseHeader(words[0], address)
		if err != nil {
			return nil, err
		}
		address, words = message.Address, words[1:]
		for !message.Read && len(message.Data) < message.Length {
			if len(words) == 0 {
				return nil, fmt.Errorf("a write of %d bytes is followed by only %d", message.Length, len(message.Data))
			}
			value, err := strconv.ParseUint(words[0], 0, 8)
			if err != nil {
				return nil, fmt.Errorf("%.20q is not a byte such as 0x1f or 31", words[0])
			}
			message.Data, words = append(message.Data, byte(value)), words[1:]
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func parseHeader(word string, address int) (Message, error) {
	head, written, hasAddress := strings.Cut(word, "@")
	message := Message{Address: address, Read: strings.HasPrefix(head, "r"), Block: head == "r?"}
	if !message.Read && !strings.HasPrefix(head, "w") {
		return message, fmt.Errorf("%.20q is not a message such as w1@0x50 or r8", word)
	}
	if !message.Block {
		length, err := strconv.ParseUint(head[1:], 0, 16)
		if err != nil || length > maxMessageBytes {
			return message, fmt.Errorf("%.20q has no length from 0 to %d", word, maxMessageBytes)
		}
		message.Length = int(length)
	}
	if hasAddress {
		value, err := strconv.ParseUint(written, 0, 8)
		if err != nil || value > maxAddress {
			return message, fmt.Errorf("%.20q is not a 7-bit address such as 0x50", written)
		}
		message.Address = int(value)
	}
	if message.Address < 0 {
		return message, fmt.Errorf("the first message needs an address, as in %.20s@0x50", head)
	}
	return message, nil
}

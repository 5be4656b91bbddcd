package terminal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/text"
)

// scpWarning starts a line about a file that the client cannot read. It has told its user, and expects no answer.
const scpWarning = 1

var errSCPRecord = errors.New("only plain files can be copied: the file area has no folders")

// scpPeer speaks the old protocol of `scp -O`: a line for each file, and a zero byte for each success.
type scpPeer struct {
	fileUser
	in  *bufio.Reader
	out io.Writer
}

func (f *fileService) serveSCP(channel transfer) error {
	peer := scpPeer{fileUser{f, channel.account}, bufio.NewReader(channel), channel}
	err := peer.serve(channel)
	if err != nil {
		fmt.Fprintf(channel, "\x02scp: %s\n", text.Printable(err.Error()))
	}
	return err
}

func (p scpPeer) serve(channel transfer) error {
	if channel.account.Level == chassis.Guest {
		return errGuest
	}
	release, err := p.reserve()
	if err != nil {
		return err
	}
	defer release()
	switch words, _ := shellquote.Split(channel.command); {
	case len(words) < 3:
	case slices.Contains(words, "-t"):
		target := fileNamed(words[len(words)-1])
		// -d announces several files, each of which would replace the one before.
		if target != "" && slices.Contains(words, "-d") {
			return fmt.Errorf("several files cannot go to %.120q: the file area has no folders, so give no name", target)
		}
		return p.receive(target)
	case slices.Contains(words, "-f"):
		return p.send(fileNamed(words[len(words)-1]))
	}
	return errors.New("scp is not a command of the switch; run it on your own machine")
}

func (p scpPeer) acknowledge() error {
	_, err := p.out.Write([]byte{0})
	return err
}

func (p scpPeer) acknowledged() error {
	answer, err := p.in.ReadByte()
	if err == nil && answer != 0 {
		return errors.New("the client gave up")
	}
	return err
}

func (p scpPeer) receive(target string) error {
	for {
		if err := p.acknowledge(); err != nil {
			return err
		}
		line, err := p.in.ReadSlice('\n')
		for err == nil && line[0] == scpWarning {
			line, err = p.in.ReadSlice('\n')
		}
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return nil
		case err != nil:
			return errSCPRecord
		case line[0] == 'T':
			continue // the area keeps its own times
		}
		if err := p.receiveFile(target, strings.TrimSuffix(string(line), "\n")); err != nil {
			return err
		}
	}
}

// receiveFile takes the file that a line such as "C0644 1234 name" announces.
func (p scpPeer) receiveFile(name, line string) error {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) != 3 || !strings.HasPrefix(line, "C") {
		return errSCPRecord
	}
	size, err := strconv.ParseUint(fields[1], 10, 63)
	if err != nil {
		return errSCPRecord
	}
	if name == "" {
		name = fields[2]
	}
	if err := p.admits(name, int64(size)); err != nil {
		return err
	}
	if err := p.acknowledge(); err != nil {
		return err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(p.in, data); err != nil {
		return err
	}
	if err := p.acknowledged(); err != nil {
		return err
	}
	return p.store(name, data)
}

func (p scpPeer) send(name string) error {
	data, err := p.read(name)
	if err != nil {
		return err
	}
	for _, part := range [][]byte{fmt.Appendf(nil, "C0644 %d %s\n", len(data), name), append(data, 0)} {
		if err := p.acknowledged(); err != nil {
			return err
		}
		if _, err := p.out.Write(part); err != nil {
			return err
		}
	}
	return p.acknowledged()
}

package termserver

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/flash"
)

// scpWarning starts a line about one file that cannot be copied. The other files still are.
const scpWarning = 1

var (
	errSCPRecord = errors.New("only plain files can be copied: the file area has no folders")
	errGaveUp    = errors.New("the client gave up")
	// errSomeFailed ends a copy in which each failure has had its own line.
	errSomeFailed = errors.New("some files were not copied")
)

// scpPeer speaks the old protocol of `scp -O`: a line for each file, and a zero byte for each success.
type scpPeer struct {
	fileUser
	in  *bufio.Reader
	out io.Writer
	// outcome is errSomeFailed once a file has been passed over.
	outcome error
}

func (f *fileService) serveSCP(channel transfer) error {
	peer := &scpPeer{fileUser: fileUser{f, channel.account}, in: bufio.NewReader(channel), out: channel}
	err := peer.serve(channel)
	if err != nil {
		fmt.Fprintf(channel, "\x02scp: %s\n", text.Printable(err.Error()))
	}
	return cmp.Or(err, peer.outcome)
}

// passOver tells the client why one file is not copied.
func (p *scpPeer) passOver(why error) error {
	p.outcome = errSomeFailed
	_, err := fmt.Fprintf(p.out, "%cscp: %s\n", scpWarning, text.Printable(why.Error()))
	return err
}

func (p *scpPeer) serve(channel transfer) error {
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
		if target != "" && strings.HasSuffix(words[len(words)-1], "/") {
			return fmt.Errorf("there is no folder %.120q: the file area has none", target)
		}
		// -d announces several files, each of which would replace the one before.
		if target != "" && slices.Contains(words, "-d") {
			return fmt.Errorf("several files cannot go to %.120q: the file area has no folders, so give no name", target)
		}
		return p.receive(target)
	case slices.Contains(words, "-f"):
		first := 1
		for first < len(words)-1 && strings.HasPrefix(words[first], "-") && words[first-1] != "--" {
			first++
		}
		return p.sendAll(words[first:])
	}
	return errors.New("scp is not a command of the switch; run it on your own machine")
}

func (p *scpPeer) acknowledge() error {
	_, err := p.out.Write([]byte{0})
	return err
}

func (p *scpPeer) acknowledged() error {
	answer, err := p.in.ReadByte()
	if err == nil && answer != 0 {
		return errGaveUp
	}
	return err
}

func (p *scpPeer) receive(target string) error {
	if err := p.acknowledge(); err != nil {
		return err
	}
	for {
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
			err = p.acknowledge() // the area keeps its own times
		default:
			err = p.receiveFile(target, strings.TrimSuffix(string(line), "\n"))
		}
		if err != nil {
			return err
		}
	}
}

// receiveFile takes the file that a line such as "C0644 1234 name" announces.
func (p *scpPeer) receiveFile(name, line string) error {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) != 3 || !strings.HasPrefix(line, "C") {
		return errSCPRecord
	}
	size, err := strconv.ParseUint(fields[1], 10, 63)
	if err != nil {
		return errSCPRecord
	}
	name = cmp.Or(name, fields[2])
	if err := p.admits(name, int64(size)); err != nil {
		return p.passOver(err)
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
	if err := p.store(name, data); err != nil {
		return p.passOver(err)
	}
	return p.acknowledge()
}

// sendAll takes the place of the shell that would have expanded the patterns.
func (p *scpPeer) sendAll(patterns []string) error {
	entries, err := p.area.List()
	err = cmp.Or(err, p.acknowledged())
	if err != nil {
		return err
	}
	for _, pattern := range patterns {
		for _, alternative := range expandBraces(pattern) {
			for _, name := range matching(fileNamed(alternative), entries) {
				if err := p.send(name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// expandBraces expands one list, as in image-{a,b}.img.
func expandBraces(pattern string) (expanded []string) {
	before, rest, _ := strings.Cut(pattern, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed {
		return []string{pattern}
	}
	for item := range strings.SplitSeq(list, ",") {
		expanded = append(expanded, before+item+after)
	}
	return expanded
}

// matching returns the names that a pattern matches or, as a shell does, the pattern itself if there are none.
func matching(pattern string, entries []flash.Entry) (names []string) {
	for _, entry := range entries {
		if matches, _ := path.Match(pattern, entry.Name); matches {
			names = append(names, entry.Name)
		}
	}
	if names == nil {
		return []string{pattern}
	}
	return names
}

func (p *scpPeer) send(name string) error {
	data, err := p.read(name)
	if err != nil {
		return p.passOver(err)
	}
	for _, part := range [][]byte{fmt.Appendf(nil, "C0644 %d %s\n", len(data), name), append(data, 0)} {
		if _, err := p.out.Write(part); err != nil {
			return err
		}
		switch answer, err := p.in.ReadByte(); {
		case err != nil:
			return err
		case answer == scpWarning: // the client cannot store this one, and has told its user
			p.outcome = errSomeFailed
			_, err := p.in.ReadSlice('\n')
			return err
		case answer != 0:
			return errGaveUp
		}
	}
	return nil
}

package traffic

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/isrsim/isrsim/internal/ib/mad"
	"github.com/isrsim/isrsim/internal/lab/param"
)

type flowSettings struct {
	gbps        float64
	packetBytes int
	partition   mad.PKey
	lasts       time.Duration
	draw        int
}

func (s *flowSettings) list() []param.Setting {
	return []param.Setting{
		param.New("rate", "1", "what each sending host offers, in Gb/s, or max", &s.gbps, parseGbps),
		param.New("size", "2048", "bytes in a packet, with its headers", &s.packetBytes, param.WholeWithin(32, 4222)),
		param.New("pkey", "", "the partition; usually the default one", &s.partition, ParsePartition),
		param.New("for", "", "stop after this time", &s.lasts, param.SpanFrom(time.Millisecond)),
		param.New("draw", "", "for random: another number pairs the hosts differently", &s.draw, param.WholeWithin(0, math.MaxInt32)),
	}
}

// FlowParams describes the settings of a flow.
func FlowParams() []param.Param { return param.Describe(new(flowSettings).list()) }

func parseGbps(text string) (float64, error) {
	if strings.EqualFold(text, "max") {
		return math.Inf(1), nil
	}
	gbps, err := param.NumberWithin(1e-6, 10000)(text)
	if err != nil {
		err = fmt.Errorf("%w, in Gb/s, or max", err)
	}
	return gbps, err
}

// ParsePartition reads a P_Key. Its membership bit does not matter.
func ParsePartition(text string) (mad.PKey, error) {
	key, err := strconv.ParseUint(text, 0, 16)
	if err != nil || mad.PKey(key)&^mad.FullMember == 0 {
		return 0, errors.New("give a P_Key such as 0x8001")
	}
	return mad.PKey(key), nil
}

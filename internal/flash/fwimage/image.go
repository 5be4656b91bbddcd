// Package fwimage is the format of update images, the memory that a switch
// chip boots from, and the protocol that writes it over the fabric. All three
// are this project's own: the vendor's are not public.
package fwimage

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/isrsim/isrsim/internal/base/text"
)

// An image is a first line that names the format, a line of JSON, a payload,
// and the SHA-256 sum of all that.
const (
	magic         = "isrsim-image "
	formatVersion = "1"
	// maxDeviceIDs is how many fit into one MAD.
	maxDeviceIDs = blockBytes / 2
	// maxChipImageBytes is the size of one bank of a chip's memory (assumed).
	maxChipImageBytes = 1 << 20
)

// Kind is what an image is for.
type Kind string

const (
	// Software runs on the management cards.
	Software Kind = "software"
	// Chip is the firmware of a switch chip.
	Chip Kind = "chip"
)

// Release says which build an image holds.
type Release struct {
	Version string    `json:"version"`
	Build   int       `json:"build"`
	Date    time.Time `json:"date"`
}

type Header struct {
	Kind Kind `json:"kind"`
	// Product is the switch that the image is for, such as "ISR 9288".
	Product string `json:"product,omitempty"`
	// DeviceIDs are the chips that firmware is for. Each model of board has its own.
	DeviceIDs []uint16 `json:"device_ids,omitempty"`
	Release
}

// Image is a file that has passed its checks.
type Image struct {
	Header
	Bytes []byte
}

var versionForm = text.Pattern(`^(0|[1-9]\d?)\.(0|[1-9]\d?)\.(0|[1-9]\d{0,3})$`)

// CheckVersion says why a version number is not one, or returns nil.
func CheckVersion(version string) error {
	if !versionForm().MatchString(version) {
		return fmt.Errorf("%.40q is not a version: use three numbers such as 3.4.6, up to 99.99.9999", version)
	}
	return nil
}

func (h Header) validate() error {
	switch {
	case h.Kind != Software && h.Kind != Chip:
		return fmt.Errorf("%.40q is not a kind of image: use software or chip", h.Kind)
	case len(h.Product) > 64 || text.Printable(h.Product) != h.Product:
		return errors.New("the product's name must be up to 64 bytes of printable text")
	case len(h.DeviceIDs) > maxDeviceIDs:
		return fmt.Errorf("an image can be for at most %d kinds of chip", maxDeviceIDs)
	case h.Build < 0:
		return errors.New("the build number cannot be negative")
	}
	return CheckVersion(h.Version)
}

func (h Header) String() string {
	if h.Kind == Software {
		return fmt.Sprintf("%s software %s build %d", h.Product, h.Version, h.Build)
	}
	return fmt.Sprintf("%s chip firmware %s", h.Product, h.Version)
}

// Make returns an image. Its payload is filler, which the header determines.
func Make(header Header, payloadBytes int) ([]byte, error) {
	if err := header.validate(); err != nil {
		return nil, err
	}
	line, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	payload := make([]byte, payloadBytes)
	_, _ = rand.NewChaCha8(sha256.Sum256(line)).Read(payload)
	body := slices.Concat([]byte(magic+formatVersion+"\n"), line, []byte("\n"), payload)
	sum := sha256.Sum256(body)
	return append(body, sum[:]...), nil
}

// Parse checks a file and returns the image that it is.
func Parse(data []byte) (Image, error) {
	rest, marked := bytes.CutPrefix(data, []byte(magic))
	if !marked {
		return Image{}, errors.New("it is not an update image; make one with: isrsim image make")
	}
	end := max(len(data)-sha256.Size, 0)
	if sum := sha256.Sum256(data[:end]); !bytes.Equal(sum[:], data[end:]) {
		return Image{}, errors.New("the image is corrupt: its checksum is wrong; copy it again")
	}
	version, rest, _ := bytes.Cut(rest, []byte("\n"))
	if string(version) != formatVersion {
		return Image{}, fmt.Errorf("the image has format %.20q, and this isrsim reads format %s; make it again", version, formatVersion)
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	image := Image{Bytes: data}
	if err := json.Unmarshal(line, &image.Header); err != nil {
		return Image{}, errors.New("the image is corrupt: its header cannot be read; make it again")
	}
	return image, image.validate()
}

// FitsProduct says why a switch's management cards cannot run the image, or returns nil.
func (i Image) FitsProduct(product string) error {
	if i.Kind != Software || i.Product != product {
		return fmt.Errorf("wrong image: it is %s, and this update needs %s software", i.Header, product)
	}
	return nil
}

// FitsChip says why a chip cannot run the image, or returns nil.
func (i Image) FitsChip(deviceID uint16) error {
	switch {
	case i.Kind != Chip || !slices.Contains(i.DeviceIDs, deviceID):
		return fmt.Errorf("wrong image: it is %s, and this update needs firmware for chips of device ID %#04x", i.Header, deviceID)
	case len(i.Bytes) > maxChipImageBytes:
		return fmt.Errorf("the image is larger than a chip's bank of %d KiB", maxChipImageBytes>>10)
	}
	return nil
}

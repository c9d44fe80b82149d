//go:build !linux

package sandbox

import (
	"fmt"
	"runtime"
)

func jailFilter() ([]byte, error) {
	return nil, fmt.Errorf("the jail needs Linux, and this is %s", runtime.GOOS)
}

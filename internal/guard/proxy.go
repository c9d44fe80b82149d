package guard

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Proxy is a SOCKS5 server on loopback that connects through a Guard. A browser hands it every connection with the
// host's name unresolved, so redirects, sockets and a CDP client's doings all pass the same check.
type Proxy struct {
	Guard
	listener net.Listener
	stop     context.CancelFunc
	serving  sync.WaitGroup

	mu       sync.Mutex
	failures map[string]error // by host and port
}

// Listen starts a proxy. The caller must Close it.
func Listen(guard Guard) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &Proxy{Guard: guard, listener: listener, stop: stop, failures: map[string]error{}}
	p.serving.Go(func() {
		for ctx.Err() == nil {
			if conn, err := listener.Accept(); err == nil {
				p.serving.Go(func() { p.serve(ctx, conn) })
			} else if ctx.Err() == nil {
				time.Sleep(50 * time.Millisecond) // It is out of file descriptors for now.
			}
		}
	})
	return p, nil
}

// Addr returns the proxy's host and port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Close ends the proxy and its connections.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close()
	p.serving.Wait()
}

// Why returns the cause of the last failure to connect to a URL's host, which SOCKS has no way to tell the browser.
func (p *Proxy) Why(address string) error {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil //nolint:nilerr // The proxy has never seen such an address.
	}
	port := cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme])
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[net.JoinHostPort(strings.ToLower(parsed.Hostname()), port)]
}

func (p *Proxy) note(target string, err error) {
	const most = 1000
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.failures) > most {
		clear(p.failures)
	}
	if delete(p.failures, target); err != nil {
		p.failures[target] = err
	}
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	_ = client.SetDeadline(time.Now().Add(connectTime))
	target, err := handshake(client)
	if err != nil {
		return
	}
	_ = client.SetDeadline(time.Time{})
	site, err := p.DialContext(ctx, "tcp", target)
	reply := []byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}
	if p.note(target, err); err != nil {
		reply[1] = 1
		_, _ = client.Write(reply)
		return
	}
	defer site.Close()
	_, _ = client.Write(reply)
	// A browser never closes half of a connection, so the end of either side is the end of both.
	p.serving.Go(func() {
		_, _ = io.Copy(site, client)
		_ = site.Close()
	})
	_, _ = io.Copy(client, site)
}

// handshake reads a greeting and a CONNECT request (RFC 1928), and returns the host and port that it asks for.
func handshake(conn io.ReadWriter) (string, error) {
	var err error
	read := func(count byte) []byte {
		data := make([]byte, count)
		if err == nil {
			_, err = io.ReadFull(conn, data)
		}
		return data
	}
	greeting := read(2)
	if greeting[0] != 5 {
		return "", errors.New("not SOCKS5")
	}
	if read(greeting[1]); err == nil {
		_, err = conn.Write([]byte{5, 0})
	}
	var host string
	switch request := read(4); {
	case request[0] != 5 || request[1] != 1:
		return "", errors.New("not a CONNECT")
	case request[3] == 1:
		host = netip.AddrFrom4([4]byte(read(4))).String()
	case request[3] == 4:
		host = netip.AddrFrom16([16]byte(read(16))).String()
	case request[3] == 3:
		host = strings.ToLower(strings.Trim(string(read(read(1)[0])), "[]"))
	}
	port := binary.BigEndian.Uint16(read(2))
	if err == nil && host == "" {
		err = errors.New("no host")
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port))), err
}

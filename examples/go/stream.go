package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	ocula "zones/ocula/v1"
)

const (
	maxUnanswered = 8
	firstPause    = 50 * time.Millisecond
	longestPause  = 2 * time.Second
)

// flowStream delivers one reply for each frame, in order, over as many calls as that takes.
// It follows the rules for retrying and resuming in service.proto.
type flowStream struct {
	client   ocula.OculaServiceClient
	options  *ocula.FlowStreamOptions
	patience time.Duration                   // How long to go on retrying with no frame answered.
	frames   <-chan *ocula.FlowStreamRequest // Nil once it has been closed.
	deliver  func(*ocula.FlowStreamResponse)

	lastGood   *ocula.FlowStreamRequest // What the next frame is compared with.
	unanswered []*ocula.FlowStreamRequest
	failures   failures
}

// failures are those since a frame was last answered.
type failures struct {
	since      time.Time
	pause      time.Duration
	lostDevice bool
}

func (s *flowStream) run(ctx context.Context) error {
	// A call is made only when there is a frame for it.
	for len(s.unanswered) > 0 || s.awaitFrame() {
		trailer, err := s.call(ctx)
		if err == io.EOF {
			break
		}
		pause, mayRetry := s.failures.add(err, trailer)
		if !mayRetry {
			return err
		}
		if time.Since(s.failures.since) > s.patience {
			return fmt.Errorf("giving up after %v: %w", s.patience, err)
		}
		log.Printf("reconnecting: %v", err)
		time.Sleep(pause)
	}
	return nil
}

func (s *flowStream) awaitFrame() bool {
	s.failures = failures{}
	return s.frames != nil && s.take(<-s.frames)
}

// take keeps a frame until it is answered. Nil means that there are no more.
func (s *flowStream) take(frame *ocula.FlowStreamRequest) bool {
	if frame == nil {
		s.frames = nil
		return false
	}
	s.unanswered = append(s.unanswered, frame)
	return true
}

// call carries frames and replies until the call fails, or ends with io.EOF.
func (s *flowStream) call(ctx context.Context) (metadata.MD, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	call, err := s.client.FlowStream(ctx)
	if err != nil {
		return nil, err
	}

	// Sending may block until replies are read, so each has a goroutine.
	outbox := make(chan *ocula.FlowStreamRequest, maxUnanswered+3)
	defer close(outbox)
	go func() {
		// Recv reports their failures.
		for request := range outbox {
			if request == nil {
				_ = call.CloseSend()
			} else {
				_ = call.Send(request)
			}
		}
	}()
	replies := make(chan *ocula.FlowStreamResponse, maxUnanswered+1)
	var end error // Set before replies is closed.
	go func() {
		defer close(replies)
		for {
			var reply *ocula.FlowStreamResponse
			if reply, end = call.Recv(); end != nil {
				return
			}
			replies <- reply
		}
	}()

	outbox <- &ocula.FlowStreamRequest{Options: s.options}
	resuming := s.lastGood != nil
	if resuming {
		outbox <- s.lastGood
	}
	for _, frame := range s.unanswered {
		outbox <- frame
	}
	if s.frames == nil {
		outbox <- nil
	}
	for {
		frames := s.frames
		if len(s.unanswered) == maxUnanswered {
			frames = nil
		}
		select {
		case frame := <-frames:
			s.take(frame)
			outbox <- frame
		case reply, open := <-replies:
			if !open {
				return call.Trailer(), end
			}
			// The frame met an overload. Carrying on would skip it.
			if failure := reply.GetError(); failure.GetCode() == int32(codes.Unavailable) {
				return nil, status.Error(codes.Unavailable, failure.Message)
			}
			if !resuming { // That frame was answered before.
				s.answer(reply)
			}
			resuming = false
		}
	}
}

func (s *flowStream) answer(reply *ocula.FlowStreamResponse) {
	if reply.GetError() == nil || reply.PreviousFrameId != nil {
		s.lastGood = s.unanswered[0]
	}
	if scales := reply.GetReport().GetScales(); len(scales) > 0 {
		s.options.Scales = scales // For the next call.
	}
	s.unanswered = s.unanswered[1:]
	s.failures = failures{}
	s.deliver(reply)
}

// add returns how long to pause, and whether another call is allowed at all.
func (f *failures) add(err error, trailer metadata.MD) (time.Duration, bool) {
	if code := status.Code(err); code != codes.Unavailable && code != codes.DeadlineExceeded {
		return 0, false
	}
	if valueOf(trailer, "ocula-error-reason") == "DEVICE_LOST" {
		// These frames may be the cause, and would then fell every replica.
		if f.lostDevice {
			return 0, false
		}
		f.lostDevice = true
	}
	if f.since.IsZero() {
		f.since, f.pause = time.Now(), firstPause
	} else if f.pause *= 2; f.pause > longestPause {
		f.pause = longestPause
	}
	hint, _ := strconv.Atoi(valueOf(trailer, "grpc-retry-pushback-ms"))
	return time.Duration(hint)*time.Millisecond + time.Duration(rand.Int63n(int64(f.pause))), true
}

func valueOf(trailer metadata.MD, key string) string {
	if values := trailer.Get(key); len(values) > 0 {
		return values[0]
	}
	return ""
}

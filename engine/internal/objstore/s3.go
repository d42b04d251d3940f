package objstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Store takes its credentials, region and endpoint from the AWS SDK's usual places. A version is an ETag.
type s3Store struct {
	bucket, prefix string

	mu     sync.Mutex
	client *s3.Client
}

func (s *s3Store) connect(ctx context.Context) (*s3.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings cannot be read: %w", err)
	}
	// Asked here, so that a failure is not taken for one of the bucket's.
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return nil, fmt.Errorf("there are no AWS credentials: %w", err)
	}
	s.client = s3.NewFromConfig(settings, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.Retryer = aws.NopRetryer{}
		o.RetryMaxAttempts = 0
		if o.BaseEndpoint != nil {
			// Other servers seldom have a host name for each bucket, or take trailing checksums.
			o.UsePathStyle, o.RequestChecksumCalculation = true, aws.RequestChecksumCalculationWhenRequired
		}
	})
	return s.client, nil
}

func (s *s3Store) Address(name string) string { return "s3://" + s.bucket + "/" + s.prefix + name }

func (s *s3Store) Close() {}

func (s *s3Store) Get(ctx context.Context, name string) (Object, error) {
	return s.getUnless(ctx, name, Object{})
}

// getUnless returns known, and moves no data, if that is the version there.
func (s *s3Store) getUnless(ctx context.Context, name string, known Object) (Object, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return Object{}, err
	}
	input := &s3.GetObjectInput{Bucket: &s.bucket, Key: new(s.prefix + name)}
	if known.Version != "" {
		input.IfNoneMatch = &known.Version
	}
	found, err := client.GetObject(ctx, input)
	switch status, code := s3Refusal(err); {
	case status == http.StatusNotModified:
		return known, nil
	case code == "NoSuchKey":
		return Object{}, nil
	case err != nil:
		return Object{}, ofS3(err)
	}
	defer found.Body.Close()
	if aws.ToString(found.ETag) == "" {
		return Object{}, errors.New("the answer has no ETag, so it is not from S3")
	}
	data, err := readBody(found.Body)
	return Object{data, *found.ETag}, err
}

func (s *s3Store) Put(ctx context.Context, name string, w Write) (string, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return "", err
	}
	input := &s3.PutObjectInput{Bucket: &s.bucket, Key: new(s.prefix + name), Body: bytes.NewReader(w.Data)}
	switch {
	case w.Blind:
	case w.Over == "":
		input.IfNoneMatch = new("*")
	default:
		input.IfMatch = &w.Over
	}
	written, err := client.PutObject(ctx, input)
	switch _, code := s3Refusal(err); {
	case code == "ConditionalRequestConflict", code == "NoSuchKey": // a write is under way, or the object has been deleted
		return "", ErrConflict
	case err != nil:
		return "", ofS3(err)
	case aws.ToString(written.ETag) == "":
		return "", errors.New("the answer has no ETag, so it is not from S3")
	}
	return *written.ETag, nil
}

func s3Refusal(err error) (status int, code string) {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		status = answer.HTTPStatusCode()
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	return status, code
}

// ofS3 keeps a refusal's code and not its message, which may quote the request's credentials.
func ofS3(err error) error {
	switch status, code := s3Refusal(err); {
	case status == http.StatusMovedPermanently, code == "AuthorizationHeaderMalformed":
		return ofStatus(status, code+"; set AWS_REGION to the bucket's region")
	case code == "RequestTimeout":
		return transient(ofStatus(status, code))
	case status >= http.StatusMultipleChoices:
		return ofStatus(status, code)
	}
	return ofNetwork(err)
}

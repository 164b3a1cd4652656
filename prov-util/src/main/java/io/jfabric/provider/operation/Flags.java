package io.jfabric.provider.operation;

import io.jfabric.CompletionFlag;

/** The bits of {@link CompletionFlag}, as constants that the compiler can fold. */
public final class Flags {
    public static final long SEND = CompletionFlag.SEND.bit();
    public static final long RECEIVE = CompletionFlag.RECEIVE.bit();
    public static final long MESSAGE = CompletionFlag.MESSAGE.bit();
    public static final long TAGGED = CompletionFlag.TAGGED.bit();
    public static final long REMOTE_DATA = CompletionFlag.REMOTE_DATA.bit();
    public static final long INJECT = CompletionFlag.INJECT.bit();

    private Flags() {}
}

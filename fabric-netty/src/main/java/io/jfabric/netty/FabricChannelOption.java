package io.jfabric.netty;

import io.netty.channel.ChannelOption;

/** The options that a {@link FabricSocketChannel} has besides those of any socket. */
public final class FabricChannelOption {
    /** Whether a client greets its server, as it does by default. Turn it off to reach an ordinary TCP server. */
    public static final ChannelOption<Boolean> GREETING = ChannelOption.valueOf(FabricChannelOption.class, "GREETING");

    private FabricChannelOption() {}
}

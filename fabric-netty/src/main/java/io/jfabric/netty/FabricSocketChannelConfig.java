package io.jfabric.netty;

import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DefaultSocketChannelConfig;
import java.net.Socket;
import java.util.Map;

/** The options of a connection. Those of a socket go to its TCP connection. */
final class FabricSocketChannelConfig extends DefaultSocketChannelConfig {
    volatile boolean greets = true;

    FabricSocketChannelConfig(FabricSocketChannel channel, Socket socket) {
        super(channel, socket);
    }

    @Override
    protected void autoReadCleared() {
        ((FabricSocketChannel) channel).autoReadCleared();
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        return getOptions(super.getOptions(), FabricChannelOption.GREETING);
    }

    @Override
    @SuppressWarnings("unchecked") // the option's type
    public <T> T getOption(ChannelOption<T> option) {
        return FabricChannelOption.GREETING.equals(option) ? (T) Boolean.valueOf(greets) : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (!FabricChannelOption.GREETING.equals(option)) {
            return super.setOption(option, value);
        }
        validate(option, value);
        greets = (Boolean) value;
        return true;
    }
}

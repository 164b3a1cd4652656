package io.jfabric.verbs;

/**
 * The sizes, offsets and constants of {@code verbs.h} that the binding uses, under their C names.
 * A dot in a field's path is two underscores. {@code AbiTest} holds each to the headers.
 */
public final class Abi {
    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 2;
    public static final int IBV_ACCESS_REMOTE_READ = 4;
    public static final int IBV_QPT_DRIVER = 255;
    public static final int IBV_QPS_INIT = 1;
    public static final int IBV_QPS_RTR = 2;
    public static final int IBV_QPS_RTS = 3;
    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_PKEY_INDEX = 16;
    public static final int IBV_QP_PORT = 32;
    public static final int IBV_QP_QKEY = 64;
    public static final int IBV_QP_RNR_RETRY = 2048;
    public static final int IBV_QP_SQ_PSN = 65536;
    public static final int IBV_QP_INIT_ATTR_PD = 1;
    public static final int IBV_QP_INIT_ATTR_SEND_OPS_FLAGS = 64;
    public static final int IBV_QP_EX_WITH_SEND = 4;
    public static final int IBV_QP_EX_WITH_SEND_WITH_IMM = 8;
    public static final int IBV_QP_EX_WITH_RDMA_READ = 16;
    public static final int IBV_QP_EX_WITH_RDMA_WRITE = 1;
    public static final int IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM = 2;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_WC_STANDARD_FLAGS = 127;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;

    private Abi() {}

    public static final class IbvDevice {
        public static final int NAME = 24;
    }

    public static final class IbvContext {
        public static final int OPS__REQ_NOTIFY_CQ = 104;
        public static final int OPS__POST_RECV = 216;
    }

    public static final class IbvDeviceAttr {
        public static final int SIZEOF = 232;
        public static final int VENDOR_PART_ID = 100;
        public static final int MAX_QP = 108;
        public static final int MAX_CQE = 132;
        public static final int MAX_AH = 200;
    }

    public static final class IbvPortAttr {
        public static final int SIZEOF = 56;
        public static final int STATE = 0;
        public static final int MAX_MSG_SZ = 20;
    }

    public static final class IbvMr {
        public static final int LKEY = 36;
        public static final int RKEY = 40;
    }

    public static final class IbvAhAttr {
        public static final int SIZEOF = 32;
        public static final int GRH__DGID = 0;
        public static final int IS_GLOBAL = 29;
        public static final int PORT_NUM = 30;
    }

    public static final class IbvCompChannel {
        public static final int FD = 8;
    }

    public static final class IbvCqInitAttrEx {
        public static final int SIZEOF = 56;
        public static final int CQE = 0;
        public static final int CHANNEL = 16;
        public static final int WC_FLAGS = 32;
    }

    public static final class IbvPollCqAttr {
        public static final int SIZEOF = 4;
    }

    public static final class IbvCqEx {
        public static final int STATUS = 132;
        public static final int WR_ID = 136;
        public static final int START_POLL = 144;
        public static final int NEXT_POLL = 152;
        public static final int END_POLL = 160;
        public static final int READ_OPCODE = 168;
        public static final int READ_VENDOR_ERR = 176;
        public static final int READ_BYTE_LEN = 184;
        public static final int READ_IMM_DATA = 192;
        public static final int READ_SRC_QP = 208;
        public static final int READ_SLID = 224;
    }

    public static final class IbvQpInitAttrEx {
        public static final int SIZEOF = 136;
        public static final int SEND_CQ = 8;
        public static final int RECV_CQ = 16;
        public static final int CAP__MAX_SEND_WR = 32;
        public static final int CAP__MAX_RECV_WR = 36;
        public static final int CAP__MAX_SEND_SGE = 40;
        public static final int CAP__MAX_RECV_SGE = 44;
        public static final int CAP__MAX_INLINE_DATA = 48;
        public static final int QP_TYPE = 52;
        public static final int SQ_SIG_ALL = 56;
        public static final int COMP_MASK = 60;
        public static final int PD = 64;
        public static final int SEND_OPS_FLAGS = 128;
    }

    public static final class IbvQpAttr {
        public static final int SIZEOF = 144;
        public static final int QP_STATE = 0;
        public static final int QKEY = 16;
        public static final int PORT_NUM = 129;
        public static final int RNR_RETRY = 132;
    }

    public static final class IbvQp {
        public static final int QP_NUM = 52;
    }

    public static final class IbvQpEx {
        public static final int WR_ID = 168;
        public static final int WR_RDMA_READ = 216;
        public static final int WR_RDMA_WRITE = 224;
        public static final int WR_RDMA_WRITE_IMM = 232;
        public static final int WR_SEND = 240;
        public static final int WR_SEND_IMM = 248;
        public static final int WR_SET_UD_ADDR = 272;
        public static final int WR_SET_INLINE_DATA = 288;
        public static final int WR_SET_SGE = 304;
        public static final int WR_START = 320;
        public static final int WR_COMPLETE = 328;
    }

    public static final class IbvSge {
        public static final int SIZEOF = 16;
        public static final int ADDR = 0;
        public static final int LENGTH = 8;
        public static final int LKEY = 12;
    }

    public static final class IbvRecvWr {
        public static final int SIZEOF = 32;
        public static final int WR_ID = 0;
        public static final int NEXT = 8;
        public static final int SG_LIST = 16;
        public static final int NUM_SGE = 24;
    }
}
